//! What runs when: the timer and the observers, hiding, leaving and stopping.

use firstink_core::Ending;
use wasm_bindgen::JsValue;

use super::Engine;
use crate::answer::Answer;
use crate::heartbeat::{BEAT_MS, Heartbeat, Trouble};
use crate::platform::handles::{Interval, Listener, Observer};
use crate::platform::js::{self, Js};
use crate::platform::{is_hidden, now, wall_offset_ms};
use crate::screen::Screen;

/// A record is finished once its stream has ended and no text has appeared for this long.
const SETTLE_MS: f64 = 1_000.0;

/// The same while the app waits for `flush`: long enough for the last text to be painted.
const HURRIED_SETTLE_MS: f64 = 100.0;

pub(super) struct Watch {
    heartbeat: Heartbeat,
    /// A worker has none.
    pub screen: Option<Screen>,
    last_tick_at: f64,
    _timer: Interval,
    _resources: Observer,
}

impl Engine {
    pub(super) fn listen(&mut self) {
        if self.listeners.is_empty() {
            self.ready_at = now();
            // No `unload` handler: it would keep the page out of the back/forward cache.
            self.listeners
                .push(Listener::new("visibilitychange", |engine, _| {
                    engine.on_visibility(is_hidden())
                }));
            self.listeners.push(Listener::new("pagehide", |engine, _| {
                engine.on_visibility(true)
            }));
            self.listeners.push(Listener::new("input", |engine, event| {
                engine.composer = event.invoke("composedPath", &[]).field("0");
            }));
        }
    }

    /// Starts the timer and the observers, if they are not running.
    pub(super) fn wake(&mut self) -> Option<&mut Screen> {
        let watch = self.watch.get_or_insert_with(|| Watch {
            heartbeat: Heartbeat::new(now(), wall_offset_ms(), is_hidden()),
            screen: Screen::new(),
            last_tick_at: now(),
            _timer: Interval::new(BEAT_MS, |engine, _| engine.tick()),
            _resources: resources(),
        });
        watch.screen.as_mut()
    }

    /// Watches the screen for the answer that has just begun.
    pub(super) fn watch_latest(&mut self) {
        self.wake();
        if let Some((screen, [.., answer])) = self.screen() {
            screen.begin(answer);
        }
    }

    /// The screen, and the answers that may appear on it.
    pub fn screen(&mut self) -> Option<(&mut Screen, &mut [Answer])> {
        Some((self.watch.as_mut()?.screen.as_mut()?, &mut self.answers))
    }

    pub(super) fn expect_paint(&mut self, at: f64) {
        if let Some((screen, answers)) = self.screen() {
            screen.expect_paint(answers, at);
        }
    }

    #[inline]
    pub(super) fn pulse(&mut self, at: f64) {
        if let Some(trouble) = self
            .watch
            .as_mut()
            .and_then(|watch| watch.heartbeat.pulse(at))
        {
            self.spread(&trouble, at);
        }
    }

    pub(super) fn beat(&mut self, at: f64) {
        if let Some(trouble) = self
            .watch
            .as_mut()
            .and_then(|watch| watch.heartbeat.beat(at, wall_offset_ms(), is_hidden()))
        {
            self.spread(&trouble, at);
        }
    }

    fn spread(&mut self, trouble: &Trouble, at: f64) {
        self.answers
            .iter_mut()
            .for_each(|answer| answer.suffer(trouble, at));
    }

    fn tick(&mut self) {
        let now = now();
        self.beat(now);
        self.end_socket_answers(now);
        let Some(watch) = &mut self.watch else { return };
        // A blocked thread could not paint, so most of a block does not count as quiet.
        let passed_ms = now - std::mem::replace(&mut watch.last_tick_at, now);
        let quiet_ms = if is_hidden() {
            passed_ms
        } else {
            passed_ms.min(2.0 * BEAT_MS)
        };
        self.answers.iter_mut().for_each(|answer| {
            answer.quiet_ms += if answer.end.is_some() { quiet_ms } else { 0.0 }
        });
        let settle_ms = if self.flushes.is_empty() {
            SETTLE_MS
        } else {
            HURRIED_SETTLE_MS
        };
        while let Some(index) = self
            .answers
            .iter()
            .position(|answer| answer.quiet_ms >= settle_ms)
        {
            self.finish(index, now);
        }
        let gesture_at = self.turns.live_gesture_at(now);
        if gesture_at.is_none() && !self.answers.iter().any(|answer| answer.needs_watching(now)) {
            self.watch = None;
        } else if let Some((screen, answers)) = self.screen() {
            screen.forget_before(
                answers
                    .iter()
                    .fold(gesture_at.unwrap_or(now), |at, answer| {
                        at.min(answer.asked_at())
                    }),
            );
        }
        self.end_flushes(now);
    }

    /// A hidden page may never run again, so all that is known is sent now.
    fn on_visibility(&mut self, is_hidden: bool) {
        let now = now();
        self.beat(now);
        self.answers
            .iter_mut()
            .for_each(|answer| answer.view.set_hidden(is_hidden));
        if !is_hidden {
            return;
        }
        for answer in &mut self.answers {
            // A navigation cuts the page's requests a moment before the page is told.
            if let Some((_, ending @ Ending::Failed)) = &mut answer.end {
                *ending = Ending::Abandoned;
            }
        }
        self.wind_up(now, false);
    }

    /// Stops measuring. Unless `discards`, what is known is sent first.
    pub fn stop(&mut self, discards: bool) {
        if discards {
            self.outbox.clear();
        } else {
            self.wind_up(now(), true);
        }
        self.answers.clear();
        self.listeners.clear();
        self.watch = None;
        self.composer = JsValue::UNDEFINED;
        self.end_flushes(0.0);
    }
}

/// The page's own buffer of resource entries may be full.
fn resources() -> Observer {
    let observer = Observer::new("PerformanceObserver", |engine, list| {
        for entry in js::items(&list.invoke("getEntries", &[])) {
            engine
                .answers
                .iter_mut()
                .any(|answer| answer.take_resource(&entry));
        }
    });
    observer.observe(&[&js::parse(r#"{"type":"resource"}"#)]);
    observer
}
