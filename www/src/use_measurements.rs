//! The kit's view of the latest answer, and the collector's of all answers.

use std::time::Duration;

use firstink_core::Record;
use firstink_web::{Kit, Options};
use leptos::prelude::*;
use serde::Deserialize;

use crate::http;

/// How often the live timeline is drawn.
const LIVE_EVERY: Duration = Duration::from_millis(80);

/// How often the collector is asked for its report.
const STORED_EVERY: Duration = Duration::from_secs(2);

/// Installs the kit for as long as the calling component lives. Gives the latest answer's record,
/// live while the answer streams.
pub fn use_latest_record() -> Signal<Option<Record>> {
    let latest = RwSignal::new(None);
    let mut kit = Kit::install(Options::default().endpoint(".").target(".messages").label("surface", "demo"));
    kit.on_record(move |record| latest.set(Some(record.clone())));
    let kit = StoredValue::new_local(kit);
    every(LIVE_EVERY, move || {
        let newest = kit.with_value(Kit::under_way).pop();
        if newest.is_some() && newest != *latest.read_untracked() {
            latest.set(newest);
        }
    });
    latest.into()
}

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
    let report = LocalResource::new(|| http::get_json::<Vec<Stored>>("v1/report?metric=wait_ms&by=model&since=24h"));
    every(STORED_EVERY, move || {
        if !document().hidden() {
            report.refetch();
        }
    });
    Memo::new(move |_| report.get().unwrap_or(Some(Vec::new())))
}

fn every(period: Duration, work: impl Fn() + 'static) {
    if let Ok(timer) = set_interval_with_handle(work, period) {
        on_cleanup(move || timer.clear());
    }
}
