//! `POST /v1/beacon` and `POST /v1/records`, which each take a JSON array of records.

use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use firstink_core::{Field, Record};
use firstink_net::Rejected;
use serde_json::value::RawValue;

use crate::arrivals::Unreadable;
use crate::error::ApiError;
use crate::health::Rejection;
use crate::ingest::{Batch, read_record, sender_address};
use crate::pipeline::records::{InvalidRecord, store};
use crate::state::{Collector, Shared};

/// With these fields a page could pass for a part of the back end, or date its records as it likes.
const NOT_FROM_PAGES: [Field; 4] = [Field::Received, Field::Hop, Field::UpstreamId, Field::Spans];

#[derive(Clone, Copy)]
enum Client {
    Page,
    Server,
}

pub async fn beacon(State(collector): Shared, request: Request) -> Result<Response, ApiError> {
    receive(&collector, Client::Page, request).await
}

pub async fn records(State(collector): Shared, request: Request) -> Result<Response, ApiError> {
    receive(&collector, Client::Server, request).await
}

/// Stores the valid records of a batch. Only a batch whose records are all invalid is a bad request.
async fn receive(
    collector: &Collector,
    client: Client,
    request: Request,
) -> Result<Response, ApiError> {
    let intake = match client {
        Client::Page => &collector.pages,
        Client::Server => &collector.servers,
    };
    let sender = sender_address(&request, collector.config.proxies);
    let limit = intake.record_limit;
    let parse = move |body: &[u8]| {
        let batch = Batch::split(body, limit.max)?;
        limit.check_record_count(batch.count)?;
        Ok(batch
            .entries
            .into_iter()
            .map(|entry| read_entry(entry, client))
            .collect())
    };
    let (entries, _reservation) = intake.read(request, sender, parse).await?;
    let receipt = store(collector, intake, sender, entries).await?;
    if receipt.stored + receipt.duplicates == 0
        && let Some(Rejected { index, error }) = receipt.rejected.first()
    {
        return Err(ApiError::bad_request(format!("record {index}: {error}")));
    }
    Ok((Unreadable::of(&receipt).map(Extension), Json(receipt)).into_response())
}

fn read_entry(entry: &RawValue, client: Client) -> Result<Record, InvalidRecord> {
    let mut record =
        read_record(entry).map_err(|error| InvalidRecord::new(Rejection::Invalid, error))?;
    if record.text(Field::Id).is_none_or(str::is_empty) {
        let error = "`id` is missing; each record needs a unique string";
        return Err(InvalidRecord::new(Rejection::NoId, error));
    }
    let default_vantage = match client {
        Client::Page => {
            restrict_to_page(&mut record)?;
            "browser"
        }
        Client::Server => "server",
    };
    if record.get(Field::Vantage).is_none() {
        record.set_text(Field::Vantage, default_vantage);
    }
    Ok(record)
}

/// Removes the fields that a page may not set, and rejects a record that claims another vantage point.
fn restrict_to_page(record: &mut Record) -> Result<(), InvalidRecord> {
    for field in NOT_FROM_PAGES {
        record.remove(field);
    }
    if record
        .text(Field::Vantage)
        .is_some_and(|vantage| vantage != "browser")
    {
        let error = "`vantage` must be browser on this route; servers write to /v1/records";
        return Err(InvalidRecord::new(Rejection::WrongVantage, error));
    }
    Ok(())
}
