//! `GET /v1/export`: the stored records as JSON Lines, sent as they are read.

use std::error::Error;
use std::mem::take;

use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use firstink_analysis::RecordFilter;
use firstink_store::Store;
use futures_util::stream::poll_fn;
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use super::queries::{pairs, parse, run};
use crate::error::ApiError;
use crate::state::Shared;

const CHUNK_BYTES: usize = 64 << 10;

type BoxError = Box<dyn Error + Send + Sync>;
type ChunkSender = mpsc::Sender<Result<Vec<u8>, BoxError>>;

pub async fn export(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<impl IntoResponse, ApiError> {
    let query = parse(&collector, pairs(text))?;
    let slot = collector.export_slots.clone().try_acquire_owned();
    let slot = slot.map_err(|_| ApiError::overloaded("other exports are still running"))?;
    let make_filter =
        move |store: &Store, cancel| RecordFilter::of(&query, || store.table_until(cancel));
    let filter = run(collector.clone(), make_filter).await?;
    let (sender, mut receiver) = mpsc::channel(4);
    spawn_blocking(move || {
        let _slot = slot;
        if let Err(error) = send_all(&collector.store, &filter, &sender) {
            tracing::warn!(%error, "an export has ended early");
            // This breaks the connection, so that the client does not take a part for the whole.
            let _ = sender.blocking_send(Err(error));
        }
    });
    let body = Body::from_stream(poll_fn(move |context| receiver.poll_recv(context)));
    Ok(([(CONTENT_TYPE, "application/jsonl")], body))
}

fn send_all(store: &Store, filter: &RecordFilter, sender: &ChunkSender) -> Result<(), BoxError> {
    const CLIENT_LEFT: &str = "its client has left";
    let send = |chunk| sender.blocking_send(Ok(chunk)).map_err(|_| CLIENT_LEFT);
    let mut chunk = Vec::new();
    store.scan(filter.since_ms(), |record| -> Result<(), BoxError> {
        if sender.is_closed() {
            return Err(CLIENT_LEFT.into());
        }
        if filter.passes(&record) {
            serde_json::to_writer(&mut chunk, &record)?;
            chunk.push(b'\n');
        }
        if chunk.len() >= CHUNK_BYTES {
            send(take(&mut chunk))?;
        }
        Ok(())
    })?;
    Ok(send(chunk)?)
}
