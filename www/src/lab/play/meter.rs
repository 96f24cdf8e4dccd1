//! The kit, and what it has measured of each pane. It gets a stream's bytes and a place to watch, as
//! it would in any app, and knows nothing of the set-up. No record leaves the page.

use std::time::Duration;

use firstink_core::{Field, Record};
use firstink_web::{Kit, Options};
use leptos::prelude::*;

use super::take::Take;
use crate::lab::setup::MAX_PANES;
use crate::model;
use crate::timers::every;

/// How often the figures of a run under way are updated.
const LIVE_EVERY: Duration = Duration::from_millis(200);

/// What still holds of a run that was cut short.
const FIRSTS: &[Field] = &[
    Field::LeadMs,
    Field::FirstFeedbackMs,
    Field::FirstReasoningPaintMs,
    Field::FirstPaintMs,
    Field::ShiftPx,
];

/// The measurements of a pane's first take, or of its deeper one.
#[derive(Clone, Default, PartialEq)]
pub struct Reading {
    take_id: String,
    under_way: Option<Record>,
    kept: Option<Record>,
    /// The kept record is of a run without any other pane.
    pub was_alone: bool,
    is_alone: bool,
}

impl Reading {
    pub fn record(&self) -> Option<&Record> {
        self.under_way.as_ref().or(self.kept.as_ref())
    }

    /// Whether the record is of a whole run.
    pub fn is_final(&self) -> bool {
        self.under_way.is_none()
            && self
                .kept
                .as_ref()
                .is_some_and(|record| record.outcome().is_some())
    }
}

#[derive(Clone, Copy)]
pub struct Meter {
    kit: StoredValue<Kit, LocalStorage>,
    pub readings: [[RwSignal<Reading>; 2]; MAX_PANES],
}

impl Meter {
    pub fn new() -> Self {
        let mut kit = Kit::install(Options::default().ignoring(model::RELAY));
        let readings = std::array::from_fn(|_| std::array::from_fn(|_| RwSignal::default()));
        kit.on_record(move |record| {
            update(&readings, record.text(Field::Surface), |reading| {
                (reading.under_way, reading.kept, reading.was_alone) =
                    (None, Some(record.clone()), reading.is_alone);
            });
        });
        let meter = Self {
            kit: StoredValue::new_local(kit),
            readings,
        };
        every(LIVE_EVERY, move || meter.look());
        meter
    }

    /// `run` is the same for all takes that one click starts.
    pub fn start(self, take: &mut Take, [pane, place]: [usize; 2], run: &str, is_alone: bool) {
        let labels = [
            ("turn_id", run),
            ("surface", &take.id),
            ("variant", &take.pane.variant()),
        ];
        take.measure(
            self.kit
                .with_value(|kit| kit.start(&format!("#{}", take.id), &labels)),
        );
        let mut reading = self.readings[pane][place].write();
        (reading.take_id, reading.under_way, reading.is_alone) =
            (take.id.clone(), Some(Record::default()), is_alone);
    }

    /// The take no longer plays in real time.
    pub fn cut_short(self, take: &mut Take) {
        self.look();
        if take.stop_measuring() {
            update(&self.readings, Some(&take.id), |reading| {
                let Some(so_far) = reading.under_way.take() else {
                    return;
                };
                let mut firsts = Record::default();
                FIRSTS
                    .iter()
                    .for_each(|&field| firsts.measure(field, so_far.number(field)));
                if !reading.is_final() {
                    reading.kept = Some(firsts);
                }
            });
        }
    }

    /// Forgets the figures of a pane, from its first or its second take on.
    pub fn clear(self, pane: usize, from_place: usize) {
        self.readings[pane][from_place..]
            .iter()
            .for_each(|reading| reading.set(Reading::default()));
    }

    fn look(self) {
        for record in self.kit.with_value(Kit::under_way) {
            update(&self.readings, record.text(Field::Surface), |reading| {
                reading.under_way = Some(record.clone())
            });
        }
    }
}

fn update(
    readings: &[[RwSignal<Reading>; 2]; MAX_PANES],
    take_id: Option<&str>,
    change: impl FnOnce(&mut Reading),
) {
    let is_of_take = |reading: &&RwSignal<Reading>| {
        reading.try_with_untracked(|it| Some(&*it.take_id) == take_id)
    };
    if let Some(reading) = readings
        .iter()
        .flatten()
        .find(|reading| is_of_take(reading) == Some(true))
    {
        reading.update(change);
    }
}
