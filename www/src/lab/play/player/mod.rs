//! Plays all panes by one clock.

mod apply_setup;
mod state;
mod tick;

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::UnwrapThrowExt;
use web_sys::Element;

use self::state::PlayerState;
use super::clock::Clock;
use super::live::LiveRequest;
use super::meter::{Isolation, Meter, PaneMeasurements};
use super::playback::Playback;
use crate::lab::setup::{Setup, Source};
use crate::lab::stream::{Finish, Script, Streams};
use crate::timers::{every, now};

/// How often the timeline of a live stream is drawn.
const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

/// Only a run at this speed is measured.
const REAL_SPEED: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Ready,
    Playing,
    Paused,
    Ended,
}

#[derive(Clone, Copy)]
pub struct Player {
    pub phase: RwSignal<Phase>,
    /// The position of the playhead.
    pub at_ms: RwSignal<f64>,
    /// When the last pane has shown all that has come.
    pub length_ms: RwSignal<f64>,
    pub speed: RwSignal<f64>,
    /// The pane that plays alone.
    pub solo: RwSignal<Option<usize>>,
    pub streams: RwSignal<Streams>,
    /// Why the live model's answer failed.
    pub problem: RwSignal<Option<String>>,
    /// The run began by itself, when the lab opened.
    pub is_autoplay: RwSignal<bool>,
    setup: StoredValue<Setup>,
    meter: Meter,
    state: StoredValue<PlayerState, LocalStorage>,
}

impl Player {
    pub fn new(setup: Signal<Setup>) -> Self {
        let state = PlayerState::new();
        let initial = setup.get_untracked();
        let player = Self {
            phase: RwSignal::new(Phase::Ready),
            at_ms: RwSignal::new(0.0),
            length_ms: RwSignal::new(0.0),
            speed: RwSignal::new(REAL_SPEED),
            solo: RwSignal::new(None),
            streams: RwSignal::new(Streams::of(&initial)),
            problem: RwSignal::new(None),
            is_autoplay: RwSignal::new(false),
            setup: StoredValue::new(initial),
            meter: Meter::new(),
            state: StoredValue::new_local(state),
        };
        player.follow_setup(setup);
        every(REDRAW_INTERVAL, move || {
            let is_live = player.state.read_value().live.is_some();
            if is_live && player.with_shared(|script| script.end.is_none()) {
                player.streams.notify();
            }
        });
        player
    }

    /// The element in which a pane plays.
    pub fn stage(self, pane: usize) -> Element {
        self.state.read_value().stages[pane].root.clone()
    }

    pub fn measurements(self, pane: usize) -> PaneMeasurements {
        self.meter.panes[pane]
    }

    pub fn is_playing(self) -> bool {
        self.phase.get() == Phase::Playing
    }

    /// For how long the live model has sent nothing. Returns `None` unless its stream is open.
    pub fn silence_ms(self) -> Option<f64> {
        let streams = self.streams.read();
        let is_open = self.is_playing() && streams.shared().end.is_none();
        is_open.then(|| self.at_ms.get() - streams.shared().last_ms())
    }

    pub fn has_gone_deeper(self) -> bool {
        let state = self.state.read_value();
        state.stages.iter().any(|stage| stage.playbacks.len() > 1)
    }

    /// Plays from the click on, in all panes or only in the pane `solo`.
    ///
    /// A live model is asked again if all panes play at real speed, or if it has given no whole answer.
    /// Otherwise its last answer is played back.
    pub fn play(self, solo: Option<usize>) {
        let setup = self.setup.get_value();
        let speed = self.speed.get_untracked();
        let is_full_run = solo.is_none() && speed == REAL_SPEED;
        let lacks_answer = matches!(
            self.with_shared(Script::finish),
            None | Some(Finish::Failed)
        );
        let asks_model = setup.source == Source::Live && (is_full_run || lacks_answer);
        if asks_model {
            self.streams.set(Streams::of(&setup));
            self.problem.set(None);
            for measurements in self.meter.panes {
                measurements.clear();
            }
        }
        self.is_autoplay.set(false);
        self.reset_stages(solo);
        self.at_ms.set(0.0);
        let isolation = if solo.is_some() || setup.panes.len() == 1 {
            Isolation::Alone
        } else {
            Isolation::WithOthers
        };
        self.state.update_value(|state| {
            if speed == REAL_SPEED {
                self.start_measuring(state, isolation);
            }
            state.clock = Clock::running_from(0.0, now(), speed);
            state.is_real_time = speed == REAL_SPEED;
            if asks_model {
                state.live = LiveRequest::ask(
                    &setup.texts.prompt,
                    move |change| self.receive(change),
                    move |problem| self.problem.set(Some(problem)),
                );
            }
        });
        self.enter(Phase::Playing);
    }

    /// Pauses, or resumes after a pause.
    pub fn toggle(self) {
        match self.phase.get_untracked() {
            Phase::Playing => self.seek(self.clock_ms()),
            Phase::Paused => self.resume(),
            Phase::Ready | Phase::Ended => {}
        }
    }

    pub fn seek(self, at_ms: f64) {
        self.is_autoplay.set(false);
        self.leave_real_time();
        self.state.write_value().clock = Clock::standing_at(at_ms);
        self.enter(Phase::Paused);
    }

    pub fn set_speed(self, speed: f64) {
        self.speed.set(speed);
        if self.phase.get_untracked() == Phase::Playing {
            self.leave_real_time();
            self.resume();
        }
    }

    /// Handles "Get the deeper one": starts the shared stream under the pane's fast answer.
    /// Returns false if the pane has no fast answer, or has its deeper one already.
    pub fn go_deeper(self, pane: usize) -> bool {
        let is_added = self.add_deeper_playback(pane);
        if is_added {
            self.resume();
        }
        is_added
    }

    fn add_deeper_playback(self, pane: usize) -> bool {
        let from_ms = self.clock_ms();
        let setup = self.setup.get_value();
        let stage = &mut self.state.write_value().stages[pane];
        let [fast] = &stage.playbacks[..] else {
            return false;
        };
        let Some(slow) = fast.pane.deeper() else {
            return false;
        };
        let playback = Playback::new(&slow, &setup.texts, Streams::SHARED, from_ms).unwrap_throw();
        let playback = stage.add(playback).unwrap_throw();
        if self.speed.get_untracked() == REAL_SPEED {
            let turn_id = playback.id.clone();
            let target = self.meter.panes[pane].deeper;
            self.meter
                .start(playback, target, &turn_id, Isolation::WithOthers);
        }
        true
    }

    /// Has the kit measure each pane that plays. The first pane's playback gives the turn its id.
    fn start_measuring(self, state: &mut PlayerState, isolation: Isolation) {
        let mut turn_id = None;
        for (stage, measurements) in state.stages.iter_mut().zip(self.meter.panes) {
            let Some(playback) = stage.playbacks.first_mut() else {
                continue;
            };
            let turn_id = turn_id.get_or_insert_with(|| playback.id.clone());
            measurements.clear_deeper();
            self.meter
                .start(playback, measurements.first, turn_id, isolation);
        }
    }

    /// Empties all stages, and gives each pane that plays a new playback.
    fn reset_stages(self, solo: Option<usize>) {
        self.leave_real_time();
        self.solo.set(solo);
        let setup = self.setup.read_value();
        let streams = self.streams.read_untracked();
        for (index, stage) in self.state.write_value().stages.iter_mut().enumerate() {
            for playback in &mut stage.playbacks {
                self.meter.cut_short(playback);
            }
            stage.clear(&setup.texts.prompt);
            let plays = solo.is_none() || solo == Some(index);
            if plays && let Some(pane) = setup.panes.get(index) {
                let stream = streams.index_by_pane[index];
                let playback = Playback::new(pane, &setup.texts, stream, 0.0).unwrap_throw();
                stage.add(playback).unwrap_throw();
            }
        }
    }

    /// Stops measuring the playbacks that are not over, since their times would no longer be real.
    fn leave_real_time(self) {
        let at_ms = self.clock_ms();
        let streams = self.streams.read_untracked();
        let mut state = self.state.write_value();
        state.is_real_time = false;
        for playback in state.playbacks() {
            // An edit of the set-up may have removed the playback's stream.
            let is_over = match streams.all.get(playback.stream) {
                Some(stream) => playback.is_over(&stream.script, at_ms),
                None => false,
            };
            if !is_over {
                self.meter.cut_short(playback);
            }
        }
    }

    fn resume(self) {
        let clock = Clock::running_from(self.clock_ms(), now(), self.speed.get_untracked());
        self.state.write_value().clock = clock;
        self.enter(Phase::Playing);
    }

    /// Applies a change to the live stream. Only the stream's end notifies readers at once; until then
    /// a timer does, every [`REDRAW_INTERVAL`].
    fn receive(self, change: &dyn Fn(&mut Script)) {
        self.streams.maybe_update(|streams| {
            change(streams.shared_mut());
            streams.shared().end.is_some()
        });
        self.tick_now();
    }

    fn enter(self, phase: Phase) {
        self.phase.set(phase);
        self.tick_now();
    }

    fn clock_ms(self) -> f64 {
        self.state.read_value().clock.at_ms(now())
    }

    /// Reads the shared stream without tracking it.
    fn with_shared<T>(self, read: impl FnOnce(&Script) -> T) -> T {
        read(self.streams.read_untracked().shared())
    }
}
