//! What a run found. It is worked out from records alone, so a saved file gives the same.

mod cell;
mod differences;
mod ladder;
mod prefill;
mod round_trips;
mod warnings;

use std::collections::BTreeMap;

pub use cell::{Cell, Labels};
pub use differences::Difference;
use firstink_core::{Field, Record};
pub use prefill::{Fit, Jump};
pub use round_trips::RoundTrip;
use serde::Serialize;

/// The results of experiments.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// All rows.
    pub requests: usize,
    /// Those that calibrated, primed or warmed up, and are in no figure.
    pub left_out: usize,
    /// The model lists of `baseline`.
    pub round_trips: Vec<RoundTrip>,
    /// All other calls.
    pub cells: Vec<Cell>,
    /// Each arm against the first, and each channel against the first.
    pub differences: Vec<Difference>,
    /// For `length`.
    pub fits: Vec<Fit>,
    /// What the figures say.
    pub findings: Vec<String>,
    /// Why they may mislead.
    pub warnings: Vec<String>,
}

impl Summary {
    /// `records` are in the order in which they were made.
    pub fn of(records: &[Record]) -> Self {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for record in records.iter().filter(|record| !is_left_out(record)) {
            groups
                .entry(Labels::of(record))
                .or_default()
                .push(record.clone());
        }
        let left_out = records.len() - groups.values().map(Vec::len).sum::<usize>();
        let (lists, asked): (Vec<_>, Vec<_>) = groups
            .into_iter()
            .partition(|(labels, _)| labels.phase == "models");
        let mut cells: Vec<_> = asked
            .into_iter()
            .map(|(labels, records)| Cell::new(labels, records))
            .collect();
        let first = |field, text: &String| {
            records
                .iter()
                .position(|it| it.text(field).unwrap_or_default() == text)
        };
        cells.sort_by_cached_key(|Cell { labels: it, .. }| {
            let (experiment, model) = (
                first(Field::Experiment, &it.experiment),
                first(Field::Model, &it.model),
            );
            (
                experiment,
                model,
                first(Field::Channel, &it.channel),
                first(Field::Variant, &it.variant),
            )
        });
        add_cold_warm_ratios(&mut cells);

        let names = Names::of(&cells);
        let fits: Vec<_> = series(&cells, "length").filter_map(Fit::of).collect();
        let findings = (series(&cells, "cache_break")
            .flat_map(|cells| names.before(cells, differences::of_variants(cells))))
        .chain(
            series(&cells, "concurrency")
                .flat_map(|cells| names.before(cells, ladder::findings(cells))),
        )
        .chain(series(&cells, "length").flat_map(|cells| {
            names.before(
                cells,
                Fit::of(cells).iter().flat_map(Fit::findings).collect(),
            )
        }));
        Self {
            requests: records.len(),
            left_out,
            round_trips: lists
                .iter()
                .map(|(labels, records)| RoundTrip::of(labels, records))
                .collect(),
            differences: differences::of(&cells),
            fits,
            findings: findings.collect(),
            warnings: warnings::of(records, &cells, &names),
            cells,
        }
    }
}

fn is_left_out(record: &Record) -> bool {
    matches!(record.text(Field::Phase), Some("warmup" | "prime"))
        || record.text(Field::Experiment) == Some(crate::call::CALIBRATION)
}

/// The cells of one experiment, for each model and channel.
fn series<'a>(cells: &'a [Cell], experiment: &'a str) -> impl Iterator<Item = &'a [Cell]> {
    let all = cells.chunk_by(|Cell { labels: a, .. }, Cell { labels: b, .. }| {
        (&a.experiment, &a.model, &a.channel) == (&b.experiment, &b.model, &b.channel)
    });
    all.filter(move |cells| cells[0].labels.experiment == experiment)
}

fn add_cold_warm_ratios(cells: &mut [Cell]) {
    for index in 0..cells.len() {
        let cold = Labels {
            phase: "cold".into(),
            ..cells[index].labels.clone()
        };
        let cold = cells
            .iter()
            .find(|cell| cell.labels == cold)
            .and_then(|cell| cell.first_token.p50);
        let warm = cells[index]
            .first_token
            .p50
            .filter(|&ms| ms > 0.0 && cells[index].labels.phase == "warm");
        cells[index].cold_warm_ratio = cold
            .zip(warm)
            .map(|(cold, warm)| (cold / warm * 100.0).round() / 100.0);
    }
}

/// Names a model and a channel only where a run has several.
struct Names {
    has_models: bool,
    has_channels: bool,
}

impl Names {
    fn of(cells: &[Cell]) -> Self {
        let varies = |label: fn(&Labels) -> &String| {
            cells
                .iter()
                .any(|it| label(&it.labels) != label(&cells[0].labels))
        };
        Self {
            has_models: varies(|it| &it.model),
            has_channels: varies(|it| &it.channel),
        }
    }

    fn before(&self, cells: &[Cell], sentences: Vec<String>) -> Vec<String> {
        let Labels { model, channel, .. } = &cells[0].labels;
        let name = match (self.has_models, self.has_channels) {
            (true, true) => format!("{model} on {channel}: "),
            (true, false) => format!("{model}: "),
            (false, true) => format!("{channel}: "),
            (false, false) => String::new(),
        };
        sentences
            .into_iter()
            .map(|sentence| format!("{name}{sentence}"))
            .collect()
    }
}
