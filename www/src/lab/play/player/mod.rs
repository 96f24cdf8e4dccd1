//! One clock for all panes.

mod adopt;
mod tick;

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::UnwrapThrowExt;
use web_sys::Element;

use super::clock::Clock;
use super::live::Live;
use super::meter::{Meter, Reading};
use super::stage::Stage;
use super::take::Take;
use crate::lab::setup::{MAX_PANES, Setup, Source};
use crate::lab::stream::{Finish, Script, Streams};
use crate::timers::{Alarm, every, now};

/// Every button that starts a run belongs to this form. The kit then does not take the words in the
/// settings, which are in another, for a prompt that the page is about to echo.
pub const TRANSPORT_FORM: &str = "transport";

/// How often the timeline of a live stream is drawn.
const REDRAW_EVERY: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Ready,
    Playing,
    Paused,
    Ended,
}

struct Machinery {
    stages: [Stage; MAX_PANES],
    clock: Clock,
    /// The run has kept to real time since its click.
    is_real_time: bool,
    live: Option<Live>,
    alarm: Alarm,
}

#[derive(Clone, Copy)]
pub struct Player {
    pub phase: RwSignal<Phase>,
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
    pub is_unprompted: RwSignal<bool>,
    setup: StoredValue<Setup>,
    meter: Meter,
    machinery: StoredValue<Machinery, LocalStorage>,
}

impl Player {
    pub fn new(setup: Signal<Setup>) -> Self {
        let stages = std::array::from_fn(|_| Stage::new().unwrap_throw());
        let (clock, first) = (Clock::standing_at(0.0), setup.get_untracked());
        let player = Self {
            phase: RwSignal::new(Phase::Ready),
            at_ms: RwSignal::new(0.0),
            length_ms: RwSignal::new(0.0),
            speed: RwSignal::new(1.0),
            solo: RwSignal::new(None),
            streams: RwSignal::new(Streams::of(&first)),
            problem: RwSignal::new(None),
            is_unprompted: RwSignal::new(false),
            setup: StoredValue::new(first),
            meter: Meter::new(),
            machinery: StoredValue::new_local(Machinery {
                stages,
                clock,
                is_real_time: false,
                live: None,
                alarm: Alarm::default(),
            }),
        };
        Effect::new(move |earlier: Option<()>| player.adopt(setup.get(), earlier.is_none()));
        every(REDRAW_EVERY, move || {
            if player.machinery.read_value().live.is_some()
                && player.shared(|script| script.end.is_none())
            {
                player.streams.notify();
            }
        });
        player
    }

    /// The element in which a pane plays.
    pub fn stage(self, pane: usize) -> Element {
        self.machinery.read_value().stages[pane].root.clone()
    }

    /// The measurements of a pane, and of its deeper answer.
    pub fn readings(self, pane: usize) -> [ReadSignal<Reading>; 2] {
        self.meter.readings[pane].map(|reading| reading.read_only())
    }

    pub fn is_playing(self) -> bool {
        self.phase.get() == Phase::Playing
    }

    /// For how long the live model has sent nothing. `None` unless its stream is open.
    pub fn silence_ms(self) -> Option<f64> {
        let streams = self.streams.read();
        let is_open = self.is_playing() && streams.shared().end.is_none();
        is_open.then(|| self.at_ms.get() - streams.shared().last_ms())
    }

    pub fn has_gone_deeper(self) -> bool {
        self.machinery
            .read_value()
            .stages
            .iter()
            .any(|stage| stage.takes.len() > 1)
    }

    /// Plays from the click on. A live model is asked again for all panes at real speed; else its last
    /// answer is played back.
    pub fn play(self, solo: Option<usize>) {
        let (setup, speed) = (self.setup.get_value(), self.speed.get_untracked());
        let is_fresh = (solo.is_none() && speed == 1.0)
            || self.shared(|script| script.finish().is_none_or(|it| it == Finish::Failed));
        let asks = setup.source == Source::Live && is_fresh;
        if asks {
            self.streams.set(Streams::of(&setup));
            self.problem.set(None);
            (0..MAX_PANES).for_each(|pane| self.meter.clear(pane, 0));
        }
        self.is_unprompted.set(false);
        self.set_stages(solo);
        self.at_ms.set(0.0);
        self.machinery.update_value(|machinery| {
            let mut run = None;
            for (pane, stage) in machinery.stages.iter_mut().enumerate() {
                if let Some(take) = stage.takes.first_mut().filter(|_| speed == 1.0) {
                    let run = run.get_or_insert_with(|| take.id.clone());
                    self.meter.clear(pane, 1);
                    self.meter.start(
                        take,
                        [pane, 0],
                        run,
                        solo.is_some() || setup.panes.len() == 1,
                    );
                }
            }
            (machinery.clock, machinery.is_real_time) =
                (Clock::running_from(0.0, now(), speed), speed == 1.0);
            if asks {
                let fail = move |problem| self.problem.set(Some(problem));
                machinery.live = Live::ask(
                    &setup.texts.prompt,
                    move |change| self.receive(change),
                    fail,
                );
            }
        });
        self.enter(Phase::Playing);
    }

    /// Pauses, or goes on from there.
    pub fn toggle(self) {
        match self.phase.get_untracked() {
            Phase::Playing => self.seek(self.clock_ms()),
            Phase::Paused => self.run_on(),
            Phase::Ready | Phase::Ended => {}
        }
    }

    pub fn seek(self, at_ms: f64) {
        self.is_unprompted.set(false);
        self.leave_real_time();
        self.machinery.write_value().clock = Clock::standing_at(at_ms);
        self.enter(Phase::Paused);
    }

    pub fn set_speed(self, speed: f64) {
        self.speed.set(speed);
        if self.phase.get_untracked() == Phase::Playing {
            self.leave_real_time();
            self.run_on();
        }
    }

    /// "Get the deeper one": the shared stream starts under the pane's fast answer. Returns whether it did.
    pub fn go_deeper(self, pane: usize) -> bool {
        let (from_ms, setup) = (self.clock_ms(), self.setup.get_value());
        {
            let stage = &mut self.machinery.write_value().stages[pane];
            let [fast] = &stage.takes[..] else {
                return false;
            };
            let Some(slow) = fast.pane.deeper() else {
                return false;
            };
            let take = Take::new(&slow, &setup.texts, 0, from_ms)
                .and_then(|take| stage.add(take))
                .unwrap_throw();
            if self.speed.get_untracked() == 1.0 {
                self.meter.start(take, [pane, 1], &take.id.clone(), false);
            }
        }
        self.run_on();
        true
    }

    /// Gives each pane that plays a new take.
    fn set_stages(self, solo: Option<usize>) {
        self.leave_real_time();
        self.solo.set(solo);
        let (setup, streams) = (self.setup.read_value(), self.streams.read_untracked());
        for (index, stage) in self.machinery.write_value().stages.iter_mut().enumerate() {
            stage
                .takes
                .iter_mut()
                .for_each(|take| self.meter.cut_short(take));
            stage.clear(&setup.texts.prompt);
            if let Some(pane) = setup
                .panes
                .get(index)
                .filter(|_| solo.is_none_or(|solo| solo == index))
            {
                Take::new(pane, &setup.texts, streams.of_pane[index], 0.0)
                    .and_then(|take| stage.add(take))
                    .unwrap_throw();
            }
        }
    }

    fn leave_real_time(self) {
        let (at_ms, streams, mut machinery) = (
            self.clock_ms(),
            self.streams.read_untracked(),
            self.machinery.write_value(),
        );
        machinery.is_real_time = false;
        for take in machinery.takes() {
            if streams
                .lanes
                .get(take.stream)
                .is_none_or(|(_, script)| !take.is_over(script, at_ms))
            {
                self.meter.cut_short(take);
            }
        }
    }

    fn run_on(self) {
        let clock = Clock::running_from(self.clock_ms(), now(), self.speed.get_untracked());
        self.machinery.write_value().clock = clock;
        self.enter(Phase::Playing);
    }

    fn receive(self, change: &dyn Fn(&mut Script)) {
        self.streams.maybe_update(|streams| {
            change(&mut streams.lanes[0].1);
            streams.lanes[0].1.end.is_some()
        });
        self.tick(false);
    }

    fn enter(self, phase: Phase) {
        self.phase.set(phase);
        self.tick(false);
    }

    fn clock_ms(self) -> f64 {
        self.machinery.read_value().clock.at_ms(now())
    }

    fn shared<T>(self, read: impl FnOnce(&Script) -> T) -> T {
        read(self.streams.read_untracked().shared())
    }
}
