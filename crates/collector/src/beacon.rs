//! `POST /v1/beacon`: a JSON array of browser records.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use firstink_core::{FORMAT_VERSION, Field, Record};
use firstink_store::Store;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::{Refusal, with_store};

pub const MAX_BODY_BYTES: usize = 1 << 20;

#[derive(Serialize)]
pub struct Receipt {
    stored: usize,
    duplicates: usize,
    rejected: Vec<Rejected>,
}

#[derive(Serialize)]
struct Rejected {
    index: usize,
    error: String,
}

/// One bad record does not sink its batch. A batch of nothing but bad records is a bad request.
pub async fn take(
    State(store): State<Arc<Store>>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Receipt>, Refusal> {
    let received = Timestamp::now().as_millisecond() as f64;
    let (mut records, mut rejected) = (Vec::new(), Vec::new());
    for (index, json) in batch(&body.map_err(unreadable)?)?.iter().enumerate() {
        match browser_record(json, received) {
            Ok(record) => records.push(record),
            Err(error) => rejected.push(Rejected { index, error }),
        }
    }
    if let ([], [Rejected { index, error }, ..]) = (&records[..], &rejected[..]) {
        return Err(Refusal::bad_request(format!("record {index}: {error}")));
    }
    let valid = records.len();
    let stored = with_store(store, move |store| store.insert(&records)).await?;
    Ok(Json(Receipt { stored, duplicates: valid - stored, rejected }))
}

/// The kit sends `text/plain` and needs no preflight. A page that sends `application/json` does.
pub async fn preflight() -> impl IntoResponse {
    let headers = [(header::ACCESS_CONTROL_ALLOW_HEADERS, "content-type"), (header::ACCESS_CONTROL_MAX_AGE, "86400")];
    (StatusCode::NO_CONTENT, headers)
}

fn unreadable(rejection: BytesRejection) -> Refusal {
    match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            Refusal(status, format!("the body is over {MAX_BODY_BYTES} bytes; send smaller batches"))
        }
        status => Refusal(status, rejection.body_text()),
    }
}

fn batch(body: &[u8]) -> Result<Vec<Value>, Refusal> {
    if body.starts_with(b"\xff\xfe") || body.starts_with(b"\xfe\xff") {
        return Err(Refusal::bad_request("the body is UTF-16; send UTF-8"));
    }
    match serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)) {
        Ok(Value::Array(batch)) => Ok(batch),
        Ok(_) => Err(Refusal::bad_request("the body must be a JSON array of records, even for one record")),
        Err(error) => Err(Refusal::bad_request(format!("the body is not JSON: {error}"))),
    }
}

fn browser_record(json: &Value, received: f64) -> Result<Record, String> {
    let mut record = Record::from_json(json).map_err(|error| error.to_string())?;
    if record.text(Field::Id).is_none_or(str::is_empty) {
        return Err("`id` is missing; each record needs a unique string".into());
    }
    if record.text(Field::Vantage).is_some_and(|vantage| vantage != "browser") {
        return Err("`vantage` must be browser on this route".into());
    }
    record.set_number(Field::V, record.number(Field::V).unwrap_or(FORMAT_VERSION.into()));
    record.set_text(Field::Vantage, "browser");
    record.set_number(Field::Received, received);
    Ok(record)
}
