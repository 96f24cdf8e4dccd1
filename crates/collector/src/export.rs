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

use crate::queries::{pairs, parse, run};
use crate::{Refusal, Shared};

/// An export lasts as long as its download, so it does not take one of the queries' turns.
pub const AT_ONCE: usize = 2;

const PIECE_BYTES: usize = 64 << 10;

type Failure = Box<dyn Error + Send + Sync>;
type Pieces = mpsc::Sender<Result<Vec<u8>, Failure>>;

pub async fn export(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<impl IntoResponse, Refusal> {
    let query = parse(&collector, pairs(text))?;
    let slot = collector.export_slots.clone().try_acquire_owned();
    let slot = slot.map_err(|_| Refusal::overloaded("other exports are still running"))?;
    let choose =
        move |store: &Store, cancel| RecordFilter::of(&query, || store.table_until(cancel));
    let filter = run(collector.clone(), choose).await?;
    let (pieces, mut waiting) = mpsc::channel(4);
    spawn_blocking(move || {
        let _slot = slot;
        if let Err(error) = send_all(&collector.store, &filter, &pieces) {
            tracing::warn!(%error, "an export has ended early");
            // This breaks the connection, so that the client does not take a part for the whole.
            let _ = pieces.blocking_send(Err(error));
        }
    });
    let body = Body::from_stream(poll_fn(move |context| waiting.poll_recv(context)));
    Ok(([(CONTENT_TYPE, "application/jsonl")], body))
}

fn send_all(store: &Store, filter: &RecordFilter, pieces: &Pieces) -> Result<(), Failure> {
    const GONE: &str = "its client has left";
    let send = |piece| pieces.blocking_send(Ok(piece)).map_err(|_| GONE);
    let mut piece = Vec::new();
    store.scan(filter.since_ms(), |record| -> Result<(), Failure> {
        if pieces.is_closed() {
            return Err(GONE.into());
        }
        if filter.passes(&record) {
            serde_json::to_writer(&mut piece, &record)?;
            piece.push(b'\n');
        }
        if piece.len() >= PIECE_BYTES {
            send(take(&mut piece))?;
        }
        Ok(())
    })?;
    Ok(send(piece)?)
}
