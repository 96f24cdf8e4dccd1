//! The kit, and what it has measured of each pane. The kit gets a stream's bytes and a place to watch, as
//! it would in any app, and knows nothing of the set-up. No record leaves the page.

use std::time::Duration;

use firstink_core::{Field, Record};
use firstink_web::{Kit, Options};
use leptos::prelude::*;

use super::playback::Playback;
use crate::lab::setup::MAX_PANES;
use crate::model;
use crate::timers::every;

/// How often the figures of a run under way are updated.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// These fields still hold for a run that was cut short.
const EARLY_FIELDS: &[Field] = &[
    Field::LeadMs,
    Field::FirstFeedbackMs,
    Field::FirstReasoningPaintMs,
    Field::FirstPaintMs,
    Field::ShiftPx,
];

/// Whether other panes play at the same time, which makes the figures less exact.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Isolation {
    Alone,
    #[default]
    WithOthers,
}

/// What the kit has measured of one answer in a pane.
#[derive(Clone, Default, PartialEq)]
pub struct Measurement {
    playback_id: String,
    /// The record so far of the run that is under way.
    current: Option<Record>,
    current_isolation: Isolation,
    /// The record of an earlier run, which has ended or was cut short.
    kept: Option<Record>,
    kept_isolation: Isolation,
}

impl Measurement {
    pub fn record(&self) -> Option<&Record> {
        self.current.as_ref().or(self.kept.as_ref())
    }

    /// Whether the record is of a whole run.
    pub fn is_final(&self) -> bool {
        let has_outcome = self
            .kept
            .as_ref()
            .is_some_and(|record| record.outcome().is_some());
        self.current.is_none() && has_outcome
    }

    /// Whether the record is of a whole run without any other pane.
    pub fn was_alone(&self) -> bool {
        self.is_final() && self.kept_isolation == Isolation::Alone
    }

    fn finish(&mut self, record: &Record) {
        self.current = None;
        self.kept = Some(record.clone());
        self.kept_isolation = self.current_isolation;
    }

    /// Keeps the early fields of the current run, unless there is a record of a whole run.
    fn cut_short(&mut self) {
        let Some(so_far) = self.current.take() else {
            return;
        };
        if self.is_final() {
            return;
        }
        let mut early = Record::default();
        for &field in EARLY_FIELDS {
            early.measure(field, so_far.number(field));
        }
        self.kept = Some(early);
    }
}

#[derive(Clone, Copy, Default)]
pub struct PaneMeasurements {
    pub first: RwSignal<Measurement>,
    /// The slow answer that can be asked for under a fast one.
    pub deeper: RwSignal<Measurement>,
}

impl PaneMeasurements {
    pub(super) fn clear(self) {
        self.first.set(Measurement::default());
        self.clear_deeper();
    }

    pub(super) fn clear_deeper(self) {
        self.deeper.set(Measurement::default());
    }
}

#[derive(Clone, Copy)]
pub struct Meter {
    kit: StoredValue<Kit, LocalStorage>,
    pub panes: [PaneMeasurements; MAX_PANES],
}

impl Meter {
    pub fn new() -> Self {
        let mut kit = Kit::install(Options::default().ignoring(model::RELAY));
        let panes = std::array::from_fn(|_| PaneMeasurements::default());
        kit.on_record(move |record| {
            if let Some(measurement) = find(&panes, record.text(Field::Surface)) {
                measurement.write().finish(record);
            }
        });
        let meter = Self {
            kit: StoredValue::new_local(kit),
            panes,
        };
        every(POLL_INTERVAL, move || meter.poll());
        meter
    }

    /// Measures a playback into `target`. All playbacks that one click starts have the same `turn_id`.
    pub fn start(
        self,
        playback: &mut Playback,
        target: RwSignal<Measurement>,
        turn_id: &str,
        isolation: Isolation,
    ) {
        // The label `surface` tells which playback a record is of.
        let labels = [
            ("turn_id", turn_id),
            ("surface", &playback.id),
            ("variant", &playback.pane.variant()),
        ];
        let selector = format!("#{}", playback.id);
        let turn = self.kit.with_value(|kit| kit.start(&selector, &labels));
        playback.measure(turn);
        let mut measurement = target.write();
        measurement.playback_id = playback.id.clone();
        measurement.current = Some(Record::default());
        measurement.current_isolation = isolation;
    }

    /// Stops measuring a playback that no longer plays in real time.
    pub fn cut_short(self, playback: &mut Playback) {
        self.poll();
        let was_measured = playback.stop_measuring();
        if was_measured && let Some(measurement) = find(&self.panes, Some(&playback.id)) {
            measurement.write().cut_short();
        }
    }

    fn poll(self) {
        for record in self.kit.with_value(Kit::under_way) {
            if let Some(measurement) = find(&self.panes, record.text(Field::Surface)) {
                measurement.write().current = Some(record);
            }
        }
    }
}

/// Finds the measurement of a playback. Once the page has been left, there is none.
fn find(panes: &[PaneMeasurements], playback_id: Option<&str>) -> Option<RwSignal<Measurement>> {
    let playback_id = playback_id?;
    for pane in panes {
        for signal in [pane.first, pane.deeper] {
            if signal.try_with_untracked(|it| it.playback_id == playback_id) == Some(true) {
                return Some(signal);
            }
        }
    }
    None
}
