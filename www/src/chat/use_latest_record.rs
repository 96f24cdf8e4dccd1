//! The kit's view of the latest answer.

use std::time::Duration;

use firstink_core::Record;
use firstink_web::{Kit, Options};
use leptos::prelude::*;

use super::source::ChatSource;
use crate::tab;
use crate::timers::every;

/// How often the live timeline is drawn.
const REDRAW_INTERVAL: Duration = Duration::from_millis(80);

const LATEST_RECORD_KEY: &str = "chat record";

/// Installs the kit for as long as the calling component lives. Gives the latest answer's record,
/// live while the answer streams.
pub fn use_latest_record(source: ChatSource) -> Signal<Option<Record>> {
    let latest = RwSignal::new(tab::read(LATEST_RECORD_KEY));
    let mut kit = Kit::install(
        Options::default()
            .endpoint(".")
            .target(".messages")
            .label("surface", "demo"),
    );
    kit.on_record(move |record| {
        tab::write(LATEST_RECORD_KEY, record);
        latest.set(Some(record.clone()));
    });
    let kit = StoredValue::new_local(kit);
    // An error names no model, so only a label puts it in its model's row.
    Effect::new(move || {
        let model = source.chosen_model().unwrap_or_else(|| "simulated".into());
        kit.write_value().label("model", &model);
    });
    every(REDRAW_INTERVAL, move || {
        let newest = kit.with_value(Kit::under_way).pop();
        if newest.is_some() && newest != *latest.read_untracked() {
            latest.set(newest);
        }
    });
    latest.into()
}
