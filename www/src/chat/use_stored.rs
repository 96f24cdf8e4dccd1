//! The collector's view of all answers.

use std::time::Duration;

use leptos::prelude::*;
use serde::Deserialize;

use crate::http;
use crate::timers::every;

/// How often the collector is asked for its report.
const STORED_EVERY: Duration = Duration::from_secs(2);

/// A row of the collector's report on `wait_ms`, by model.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Stored {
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

/// `None` while the collector does not answer.
pub fn use_stored() -> Memo<Option<Vec<Stored>>> {
    let report = LocalResource::new(|| {
        http::get_json::<Vec<Stored>>("v1/report?metric=wait_ms&by=model&since=24h")
    });
    every(STORED_EVERY, move || {
        if !document().hidden() {
            report.refetch();
        }
    });
    Memo::new(move |_| report.get().unwrap_or(Some(Vec::new())))
}
