//! What a run found. The summary is worked out from records alone, so a saved file gives the same one.

mod cache_break;
mod cell;
mod differences;
mod labels;
mod ladder;
mod prefill;
mod prefix;
mod round_trips;
mod warnings;

use std::collections::BTreeMap;

pub use cell::Cell;
pub use differences::Difference;
use firstink_core::{Field, Record};
pub use labels::Labels;
use labels::is_left_out;
pub use prefill::{Fit, Jump};
use prefix::Prefix;
pub use round_trips::RoundTrip;
use serde::Serialize;

/// The results of experiments.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The number of all requests.
    pub requests: usize,
    /// The number of requests that calibrated, primed or warmed up, and so are in no figure.
    pub left_out: usize,
    /// The model lists of `baseline`.
    pub round_trips: Vec<RoundTrip>,
    /// All other calls, grouped by their labels.
    pub cells: Vec<Cell>,
    /// Each arm against the first, and each channel against the first.
    pub differences: Vec<Difference>,
    /// The lines that are fitted to the experiment `length`.
    pub fits: Vec<Fit>,
    /// What the figures say.
    pub findings: Vec<String>,
    /// Why the figures may mislead.
    pub warnings: Vec<String>,
}

impl Summary {
    /// `records` must be in the order in which they were made.
    pub fn of(records: &[Record]) -> Self {
        let mut groups = BTreeMap::<Labels, Vec<Record>>::new();
        let mut left_out = 0;
        for record in records {
            if is_left_out(record) {
                left_out += 1;
            } else {
                let group = groups.entry(Labels::of(record)).or_default();
                group.push(record.clone());
            }
        }

        let mut round_trips = Vec::new();
        let mut cells = Vec::new();
        for (labels, group) in groups {
            if labels.phase == "models" {
                round_trips.push(RoundTrip::of(&labels, &group));
            } else {
                cells.push(Cell::new(labels, group));
            }
        }
        sort_by_first_appearance(&mut cells, records);
        for index in 0..cells.len() {
            cells[index].cold_warm_ratio = cold_warm_ratio(&cells[index], &cells);
        }

        let prefix = Prefix::for_run(&cells);
        Self {
            requests: records.len(),
            left_out,
            round_trips,
            differences: differences::of(&cells),
            fits: series(&cells, "length").filter_map(Fit::of).collect(),
            findings: findings(&cells, &prefix),
            warnings: warnings::of(records, &cells, &prefix),
            cells,
        }
    }
}

/// Orders experiments, models, channels and variants as the run first sent them.
fn sort_by_first_appearance(cells: &mut [Cell], records: &[Record]) {
    let first_index = |field, text: &str| {
        records
            .iter()
            .position(|record| record.text(field).unwrap_or_default() == text)
    };
    cells.sort_by_cached_key(|cell| {
        [
            first_index(Field::Experiment, &cell.labels.experiment),
            first_index(Field::Model, &cell.labels.model),
            first_index(Field::Channel, &cell.labels.channel),
            first_index(Field::Variant, &cell.labels.variant),
        ]
    });
}

fn cold_warm_ratio(cell: &Cell, cells: &[Cell]) -> Option<f64> {
    if cell.labels.phase != "warm" {
        return None;
    }
    let cold_labels = Labels {
        phase: "cold".into(),
        ..cell.labels.clone()
    };
    let cold = cells.iter().find(|other| other.labels == cold_labels)?;
    let cold_ms = cold.median_ms()?;
    let warm_ms = cell.median_ms().filter(|&ms| ms > 0.0)?;
    Some((cold_ms / warm_ms * 100.0).round() / 100.0)
}

fn findings(cells: &[Cell], prefix: &Prefix) -> Vec<String> {
    let mut all = Vec::new();
    for variants in series(cells, "cache_break") {
        all.extend(prefix.add_to(cache_break::findings(variants), &variants[0].labels));
    }
    for rungs in series(cells, "concurrency") {
        all.extend(prefix.add_to(ladder::findings(rungs), &rungs[0].labels));
    }
    for sizes in series(cells, "length") {
        if let Some(fit) = Fit::of(sizes) {
            all.extend(prefix.add_to(fit.findings(), &sizes[0].labels));
        }
    }
    all
}

/// The cells of one experiment, with a slice for each model and channel.
fn series<'a>(cells: &'a [Cell], experiment: &'a str) -> impl Iterator<Item = &'a [Cell]> {
    cells
        .chunk_by(|a, b| {
            a.labels.experiment == b.labels.experiment && a.labels.has_same_target(&b.labels)
        })
        .filter(move |series| series[0].labels.experiment == experiment)
}
