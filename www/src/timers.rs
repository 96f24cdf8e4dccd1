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

/// Holds at most one pending animation frame and one pending timer. Dropping it cancels both.
#[derive(Default)]
pub struct Scheduler {
    frame: Rc<Cell<Option<AnimationFrameRequestHandle>>>,
    timer: Option<TimeoutHandle>,
}

impl Scheduler {
    /// Runs `work` in the next animation frame. Does nothing if a frame is pending already.
    pub fn next_frame(&self, work: impl FnOnce() + 'static) {
        if self.frame.get().is_some() {
            return;
        }
        let pending = self.frame.clone();
        let run = move || {
            pending.set(None);
            work();
        };
        self.frame
            .set(request_animation_frame_with_handle(run).ok());
    }

    /// Runs `work` after `ms`, in the place of any pending timer.
    pub fn after(&mut self, ms: f64, work: impl FnOnce() + 'static) {
        self.cancel_timer();
        let delay = Duration::from_millis(ms.ceil() as u64);
        self.timer = set_timeout_with_handle(work, delay).ok();
    }

    pub fn cancel_timer(&mut self) {
        if let Some(timer) = self.timer.take() {
            timer.clear();
        }
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        if let Some(frame) = self.frame.take() {
            frame.cancel();
        }
        self.cancel_timer();
    }
}
