//! Timers that end with the component that set them.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use leptos::prelude::*;

pub fn every(period: Duration, work: impl Fn() + 'static) {
    if let Ok(timer) = set_interval_with_handle(work, period) {
        on_cleanup(move || timer.clear());
    }
}

pub fn now() -> f64 {
    window()
        .performance()
        .map_or(0.0, |performance| performance.now())
}

/// At most one pending frame and one pending timer. Dropping it cancels both.
#[derive(Default)]
pub struct Alarm {
    frame: Rc<Cell<Option<AnimationFrameRequestHandle>>>,
    timer: Option<TimeoutHandle>,
}

impl Alarm {
    /// Does nothing if a frame is pending already.
    pub fn next_frame(&self, work: impl FnOnce() + 'static) {
        let pending = self.frame.clone();
        let run = move || {
            pending.set(None);
            work();
        };
        self.frame.set(
            self.frame
                .get()
                .or_else(|| request_animation_frame_with_handle(run).ok()),
        );
    }

    /// Replaces the pending timer, or with `None` clears it.
    pub fn after(&mut self, ms: Option<f64>, work: impl FnOnce() + 'static) {
        self.timer.take().inspect(|timer| timer.clear());
        self.timer = ms.and_then(|ms| {
            set_timeout_with_handle(work, Duration::from_millis(ms.ceil() as u64)).ok()
        });
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.frame.take().inspect(|frame| frame.cancel());
        self.after(None, || {});
    }
}
