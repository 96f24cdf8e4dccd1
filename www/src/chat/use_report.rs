//! The collector's view of all answers.

use std::time::Duration;

use leptos::prelude::*;
use serde::Deserialize;

use crate::http;
use crate::timers::every;

/// How often the collector is asked for its report.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// Only the browser measures `wait_ms`. Without `vantage`, the report would count an answer as
/// missing while only the server's record of it has arrived.
const REPORT_URL: &str = "v1/report?metric=wait_ms&vantage=browser&by=model&since=24h";

/// A row of the collector's report on `wait_ms`, by model.
#[derive(Clone, PartialEq, Deserialize)]
pub struct ReportRow {
    pub group: Group,
    pub n: usize,
    pub errors: usize,
    pub gave_up: usize,
    pub missing: usize,
    pub p50: Option<f64>,
    pub p95: Option<f64>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Group {
    pub model: Option<String>,
}

/// The memo holds `None` while the collector does not answer.
pub fn use_report() -> Memo<Option<Vec<ReportRow>>> {
    let report = LocalResource::new(|| http::get_json::<Vec<ReportRow>>(REPORT_URL));
    every(POLL_INTERVAL, move || {
        if !document().hidden() {
            report.refetch();
        }
    });
    Memo::new(move |_| report.get().unwrap_or(Some(Vec::new())))
}
