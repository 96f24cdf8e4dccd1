//! `POST /v1/beacon` and `POST /v1/records`: a JSON array of records.

mod backlog;
mod batch;
mod body;
mod intake;
mod labels;
mod writer;

use std::net::IpAddr;
use std::sync::atomic::AtomicI64;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
pub use batch::has_more_values;
use batch::{Batch, read_record};
use firstink_core::{FORMAT_VERSION, Field, Record};
use firstink_net::{Receipt, Rejected};
pub use intake::{Intake, address};
use serde_json::value::RawValue;
pub use writer::{Observers, Writer};

use crate::arrivals::Unreadable;
use crate::error::is_due;
use crate::health::Rejection;
use crate::metrics::now_ms;
use crate::{Collector, Refusal, Shared, otlp};

/// With these a page could pass for a part of the back end, or date its records as it likes.
const NOT_FROM_PAGES: [Field; 4] = [Field::Received, Field::Hop, Field::UpstreamId, Field::Spans];

pub async fn beacon(State(collector): Shared, request: Request) -> Result<Response, Refusal> {
    take(&collector, &collector.pages, request, |record| {
        NOT_FROM_PAGES
            .iter()
            .for_each(|&field| drop(record.remove(field)));
        match record.text(Field::Vantage) {
            None | Some("browser") => Ok("browser"),
            Some(_) => Err("`vantage` must be browser on this route; servers write to /v1/records"),
        }
    })
    .await
}

pub async fn records(State(collector): Shared, request: Request) -> Result<Response, Refusal> {
    take(&collector, &collector.servers, request, |_| Ok("server")).await
}

/// One bad record does not sink its batch. A batch of nothing but bad records is a bad request.
/// `admit` gives the vantage of a record that names none.
async fn take(
    collector: &Collector,
    intake: &Intake,
    request: Request,
    admit: fn(&mut Record) -> Result<&'static str, &'static str>,
) -> Result<Response, Refusal> {
    let sender = address(&request, collector.config.proxies);
    let read = move |entry: &RawValue| {
        let mut record = read_record(entry).map_err(|error| (Rejection::Invalid, error))?;
        if record.text(Field::Id).is_none_or(str::is_empty) {
            let error = "`id` is missing; each record needs a unique string";
            return Err((Rejection::NoId, error.to_owned()));
        }
        let vantage =
            admit(&mut record).map_err(|error| (Rejection::WrongVantage, error.into()))?;
        if record.get(Field::Vantage).is_none() {
            record.set_text(Field::Vantage, vantage);
        }
        Ok(record)
    };
    let limit = intake.record_limit;
    let parse = move |body: &[u8]| {
        let batch = Batch::split(body, limit.most)?;
        limit.check(batch.count)?;
        Ok(batch.entries.into_iter().map(read).collect())
    };
    let (found, _room) = intake.read(request, sender, parse).await?;
    let receipt = store(collector, intake, sender, found).await?;
    match receipt.rejected.first() {
        Some(Rejected { index, error }) if receipt.stored + receipt.duplicates == 0 => {
            Err(Refusal::bad_request(format!("record {index}: {error}")))
        }
        _ => Ok((unreadable(&receipt).map(Extension), Json(receipt)).into_response()),
    }
}

/// `None` if all records of a batch could be read.
pub fn unreadable(receipt: &Receipt) -> Option<Unreadable> {
    Some(Unreadable {
        count: receipt.rejected.len() as u64,
        cause: receipt.rejected.first()?.error.clone(),
    })
}

/// Holds records to the limits, and returns once those that pass are on disk, with the spans that have
/// waited for them.
pub async fn store(
    collector: &Collector,
    intake: &Intake,
    sender: Option<IpAddr>,
    found: Vec<Result<Record, (Rejection, String)>>,
) -> Result<Receipt, Refusal> {
    let health = &collector.health;
    let count = found.len();
    let count_refused = |refusal: &Refusal| health.count_refused(count, refusal.0, &refusal.1);
    intake.admit(sender, count).inspect_err(count_refused)?;
    let mut rejections = Vec::new();
    let (received, mut records, mut rejected) = (now_ms(), Vec::new(), Vec::new());
    for (index, record) in found.into_iter().enumerate() {
        match record {
            Ok(mut record) => {
                intake.labels.limit(&mut record, received);
                record.set_number(
                    Field::V,
                    record.number(Field::V).unwrap_or(FORMAT_VERSION.into()),
                );
                record.set_number(
                    Field::Received,
                    record.number(Field::Received).unwrap_or(received),
                );
                records.push(record);
            }
            Err((rejection, error)) => {
                rejections.push(rejection);
                rejected.push(Rejected { index, error });
            }
        }
    }
    let valid = records.len();
    let traces = records
        .iter()
        .filter_map(|record| record.text(Field::TraceId));
    let traces = traces.map(str::to_owned).collect();
    let stored = collector.writer.insert(records).await;
    let stored = stored.inspect_err(count_refused)?;
    for rejection in rejections {
        health.count_rejected(rejection);
    }
    log_rejected(&rejected, count);
    otlp::traces::release(collector, traces).await?;
    Ok(Receipt {
        stored,
        duplicates: valid - stored,
        rejected,
    })
}

fn log_rejected(rejected: &[Rejected], of: usize) {
    static LOGGED_AT: AtomicI64 = AtomicI64::new(0);
    if let Some(Rejected { error, .. }) = rejected.first().filter(|_| is_due(&LOGGED_AT)) {
        tracing::warn!(
            rejected = rejected.len(),
            of,
            error,
            "records were rejected"
        );
    }
}

fn too_large(cause: String) -> Refusal {
    Refusal(
        StatusCode::PAYLOAD_TOO_LARGE,
        format!("{cause}; send smaller batches"),
    )
}
