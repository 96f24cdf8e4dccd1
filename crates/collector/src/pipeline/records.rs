//! Stores one batch of records.

use std::net::IpAddr;

use firstink_core::{FORMAT_VERSION, Field, Record};
use firstink_net::{Receipt, Rejected};

use super::spans;
use crate::clock::now_ms;
use crate::error::ApiError;
use crate::health::Rejection;
use crate::ingest::Intake;
use crate::log_throttle::LogThrottle;
use crate::state::Collector;

/// An entry of a batch that cannot be stored.
pub struct InvalidRecord {
    rejection: Rejection,
    error: String,
}

impl InvalidRecord {
    pub fn new(rejection: Rejection, error: impl Into<String>) -> Self {
        Self {
            rejection,
            error: error.into(),
        }
    }
}

/// Applies the limits to a batch. Returns once its valid records are on disk, with the spans that have
/// waited for them.
pub async fn store(
    collector: &Collector,
    intake: &Intake,
    sender: Option<IpAddr>,
    entries: Vec<Result<Record, InvalidRecord>>,
) -> Result<Receipt, ApiError> {
    let health = &collector.health;
    let count = entries.len();
    let count_refused =
        |error: &ApiError| health.count_refused(count, error.status, &error.message);
    intake.admit(sender, count).inspect_err(count_refused)?;

    let received_ms = now_ms();
    let mut records = Vec::new();
    let mut rejections = Vec::new();
    let mut rejected = Vec::new();
    for (index, entry) in entries.into_iter().enumerate() {
        match entry {
            Ok(mut record) => {
                intake.labels.limit(&mut record, received_ms);
                set_if_absent(&mut record, Field::V, FORMAT_VERSION.into());
                set_if_absent(&mut record, Field::Received, received_ms);
                records.push(record);
            }
            Err(InvalidRecord { rejection, error }) => {
                rejections.push(rejection);
                rejected.push(Rejected { index, error });
            }
        }
    }
    let valid = records.len();
    let traces = records
        .iter()
        .filter_map(|record| record.text(Field::TraceId))
        .map(str::to_owned)
        .collect();
    let stored = collector
        .writer
        .insert(records)
        .await
        .inspect_err(count_refused)?;
    for rejection in rejections {
        health.count_rejected(rejection);
    }
    log_rejected(&rejected, count);
    spans::release(collector, traces).await?;
    Ok(Receipt {
        stored,
        duplicates: valid - stored,
        rejected,
    })
}

fn set_if_absent(record: &mut Record, field: Field, number: f64) {
    if record.number(field).is_none() {
        record.set_number(field, number);
    }
}

fn log_rejected(rejected: &[Rejected], batch_size: usize) {
    static LOG: LogThrottle = LogThrottle::new();
    if let Some(Rejected { error, .. }) = rejected.first()
        && LOG.allows()
    {
        tracing::warn!(
            rejected = rejected.len(),
            of = batch_size,
            error,
            "records were rejected"
        );
    }
}
