//! Starts and stops the timer and the observers, and handles a page that is hidden, left or stopped.

use gloo_timers::callback::Interval;
use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::{Event, PerformanceObserver};

use super::{Engine, callback, guarded};
use crate::browser::{Listener, is_hidden, now, outside_zone, wall_offset_ms};
use crate::heartbeat::{BEAT_MS, ClockEvent, Heartbeat, Visibility};
use crate::leaving::corrected_ending;
use crate::screen::{FrameCallbacks, Screen, Watched};
use crate::turn_search::TurnSearch;

#[wasm_bindgen(module = "/js/timings.js")]
extern "C" {
    /// The time to a response's first byte, or the running time of a script in a long frame.
    type Timing;

    #[wasm_bindgen(method, getter)]
    fn url(this: &Timing) -> Option<String>;

    #[wasm_bindgen(method, getter)]
    fn script(this: &Timing) -> JsValue;

    #[wasm_bindgen(method, getter = startAt)]
    fn start_at(this: &Timing) -> f64;

    #[wasm_bindgen(method, getter)]
    fn ms(this: &Timing) -> f64;

    #[wasm_bindgen(js_name = observeTimings)]
    fn observe_timings(report: &Function) -> PerformanceObserver;
}

fn page_visibility() -> Visibility {
    if is_hidden() {
        Visibility::Hidden
    } else {
        Visibility::Visible
    }
}

/// The timer and the observers. They all stop when this is dropped.
pub(super) struct Watch {
    heartbeat: Heartbeat,
    /// A worker has no screen.
    screen: Option<Screen>,
    last_tick_at: f64,
    timings: PerformanceObserver,
    _timer: Interval,
    _listeners: [Listener; 2],
}

impl Watch {
    fn new() -> Self {
        let on_change = callback(|engine, _| {
            if let Some(screen) = engine.screen() {
                screen.request_frame();
            }
        });
        let on_frame = FrameCallbacks {
            at_start: callback(|engine, _| engine.run_frame_step(Screen::at_start)),
            after_layout: callback(|engine, _| engine.run_frame_step(Screen::after_layout)),
            after_paint: callback(|engine, _| engine.run_frame_step(Screen::after_paint)),
        };
        let on_timing = callback(|engine, timing| engine.take_timing(timing.unchecked_ref()));
        let on_before_unload = callback(|engine, _| engine.prepare_to_leave());
        let on_history = callback(|engine, _| {
            if let Some(screen) = engine.screen() {
                screen.departures.leave_all(now());
            }
        });
        Self {
            heartbeat: Heartbeat::new(now(), wall_offset_ms(), page_visibility()),
            screen: Screen::new(&on_change, on_frame),
            last_tick_at: now(),
            timings: observe_timings(&on_timing),
            _timer: Interval::new(BEAT_MS as u32, || guarded(&mut Engine::tick)),
            _listeners: [
                Listener::new("beforeunload", on_before_unload),
                Listener::new("popstate", on_history),
            ],
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.timings.disconnect();
    }
}

impl Engine {
    pub(super) fn listen(&mut self) {
        if !self.listeners.is_empty() {
            return;
        }
        self.ready_at = now();
        let on_visibility = callback(|engine, _| engine.set_hidden(is_hidden()));
        let on_input = callback(|engine, event| {
            let path = event.unchecked_ref::<Event>().composed_path();
            engine.last_typed_in = Some(path.get(0).unchecked_into());
        });
        // An `unload` handler would keep the page out of the back/forward cache.
        self.listeners = vec![
            Listener::new("visibilitychange", on_visibility),
            Listener::new("pagehide", callback(|engine, _| engine.leave())),
            Listener::new("input", on_input),
        ];
    }

    /// Starts the timer and the observers, if they are not running.
    pub(super) fn start_watching(&mut self) {
        self.watch.get_or_insert_with(Watch::new);
    }

    /// Watches the screen for something that was asked for at this time.
    pub(super) fn watch_from(&mut self, at: f64) {
        let is_live = at >= self.ready_at;
        self.start_watching();
        if let Some(screen) = self.screen()
            && is_live
        {
            screen.watch_from(at);
        }
    }

    pub(super) fn screen(&mut self) -> Option<&mut Screen> {
        self.watch.as_mut()?.screen.as_mut()
    }

    pub(super) fn watched_screen(&self) -> Option<&Screen> {
        self.watch.as_ref()?.screen.as_ref()
    }

    /// Requests a frame if this answer has text that waits to be painted.
    #[inline]
    pub(super) fn expect_paint(&mut self, index: usize, at: f64) {
        if let Some(screen) = self.watched_screen()
            && !screen.is_frame_requested()
            && self.answers[index].view.wants_frame(at)
            && let Some(screen) = self.screen()
        {
            // This code runs in the zone in which the app reads the chunk, and our frame must not.
            outside_zone(|| screen.request_frame()).ok();
        }
    }

    #[inline]
    pub(super) fn pulse(&mut self, at: f64) {
        if let Some(event) = self.watch.as_mut().and_then(|it| it.heartbeat.pulse(at)) {
            self.apply_clock_event(&event, at);
        }
    }

    pub(super) fn beat(&mut self, at: f64) {
        let Some(watch) = &mut self.watch else { return };
        if let Some(event) = watch
            .heartbeat
            .beat(at, wall_offset_ms(), page_visibility())
        {
            self.apply_clock_event(&event, at);
        }
    }

    /// Sends what is known, and stops measuring.
    pub fn stop(&mut self) {
        let now = now();
        self.listeners.clear();
        self.finish_ended(now);
        while let Some(index) = self.answers.iter().position(|it| it.is_confirmed()) {
            self.finish(index, now);
        }
        self.outbox.send_all();
        self.forget_all();
    }

    /// Stops measuring, and drops what has not been sent.
    pub fn discard_all(&mut self) {
        self.outbox.clear();
        self.forget_all();
    }

    fn forget_all(&mut self) {
        self.answers.clear();
        self.connections.clear();
        self.turns.clear();
        self.listeners.clear();
        self.search = None;
        self.watch = None;
        self.last_typed_in = None;
        self.end_flushes(0.0);
    }

    /// Runs one of the screen's steps of a frame, on all that is being watched for.
    fn run_frame_step(&mut self, step: fn(&mut Screen, Watched)) {
        let Some(screen) = self.watch.as_mut().and_then(|it| it.screen.as_mut()) else {
            return;
        };
        let now = now();
        let answers = self.answers.iter_mut().filter(|it| it.needs_watching(now));
        let watched = Watched {
            views: answers.map(|answer| &mut answer.view).collect(),
            passages: self.search.as_mut().map(|search| &mut search.passages),
        };
        step(screen, watched);
    }

    fn apply_clock_event(&mut self, event: &ClockEvent, at: f64) {
        for answer in &mut self.answers {
            answer.apply_clock_event(event, at);
        }
        if let Some(search) = &mut self.search {
            search.request.apply_clock_event(event, at);
        }
    }

    fn take_timing(&mut self, timing: &Timing) {
        let of_answers = self.answers.iter_mut().map(|answer| &mut answer.request);
        let of_search = self.search.as_mut().map(|search| &mut search.request);
        let requests = of_answers.chain(of_search);
        if let Some(url) = timing.url() {
            for request in requests {
                let is_taken = request.take_response_timing(&url, timing.start_at(), timing.ms());
                if is_taken {
                    break;
                }
            }
        } else {
            let script = timing.script();
            for request in requests {
                request.take_script_timing(&script, timing.start_at(), timing.ms());
            }
        }
    }

    fn tick(&mut self) {
        let now = now();
        self.beat(now);
        self.end_lingering_answers(now);
        self.count_quiet_time(now);
        self.recognise_sends(now);
        self.update_turns();
        self.poll_search(now);
        self.finish_settled(now);
        self.explain_silent_turn(now);
        match self.waiting_since(now) {
            Some(at) => {
                if let Some(screen) = self.screen() {
                    screen.forget_before(at);
                }
            }
            None => self.stop_watching(),
        }
        self.end_flushes(now);
    }

    fn count_quiet_time(&mut self, now: f64) {
        let Some(watch) = &mut self.watch else { return };
        let since = std::mem::replace(&mut watch.last_tick_at, now);
        for answer in self.answers.iter_mut().filter(|it| !it.is_open()) {
            if answer.view.is_changing(since) && !is_hidden() {
                answer.quiet_ms = 0.0;
            } else if is_hidden() {
                answer.quiet_ms += now - since;
            } else {
                // A blocked thread could not paint, so most of a block does not count as quiet.
                answer.quiet_ms += (now - since).min(2.0 * BEAT_MS);
            }
        }
    }

    /// When the longest wait began that may still be going on, or `None` if nobody is waiting.
    fn waiting_since(&self, now: f64) -> Option<f64> {
        let watched = self.answers.iter().filter(|it| it.needs_watching(now));
        let requests = watched
            .map(|answer| &answer.request)
            .chain(self.search.as_ref().map(|search| &search.request));
        let times = requests.map(|request| request.asked_at);
        times.chain(self.turns.waiting_since(now)).reduce(f64::min)
    }

    /// Stops the timer and the observers, and lets go of the page's nodes and the person's text.
    fn stop_watching(&mut self) {
        self.watch = None;
        for turn in self.turns.all() {
            turn.question = None;
        }
    }

    /// Notes that the page is being left, and corrects the endings of requests that were just cut. The
    /// app's own listeners may have run before ours and cancelled them.
    fn note_leaving(&mut self) {
        self.leaving_at = now();
        let of_answers = self.answers.iter_mut().filter_map(|it| it.end.as_mut());
        let of_search = self.search.iter_mut().flat_map(TurnSearch::source_ends);
        for (at, ending) in of_answers.chain(of_search) {
            *ending = corrected_ending(*ending, *at, self.leaving_at);
        }
    }

    /// Sends all that is known at `beforeunload`, the only event that Firefox waits for when a tab
    /// closes. It stops the tab's scripts in the middle of `visibilitychange` or `pagehide`.
    fn prepare_to_leave(&mut self) {
        self.note_leaving();
        self.beat(self.leaving_at);
        self.send_all_known(self.leaving_at);
    }

    fn leave(&mut self) {
        self.note_leaving();
        self.set_hidden(true);
    }

    /// Takes a change of visibility. A hidden page may never run again, so all that is known is sent
    /// then.
    fn set_hidden(&mut self, is_hidden: bool) {
        let now = now();
        self.beat(now);
        for answer in &mut self.answers {
            answer.view.set_hidden(is_hidden);
        }
        if is_hidden {
            self.send_all_known(now);
        }
        if let Some(search) = &mut self.search {
            search.set_hidden(is_hidden, now);
        }
    }

    fn send_all_known(&mut self, now: f64) {
        self.finish_ended(now);
        self.send_provisional_records(now);
        self.outbox.send_all();
    }
}
