//! Timers that end with the component that set them.

use std::time::Duration;

use leptos::prelude::*;

pub fn every(period: Duration, work: impl Fn() + 'static) {
    if let Ok(timer) = set_interval_with_handle(work, period) {
        on_cleanup(move || timer.clear());
    }
}
