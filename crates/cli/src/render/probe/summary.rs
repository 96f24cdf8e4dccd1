//! A run's results: a table for each experiment.

use firstink_probe::{Cell, Difference, Labels, RoundTrip, Summary};

use super::plots;
use crate::document::Document;
use crate::output::Render;
use crate::render::format::{bounded, figure, interval, percent, signed, small_sample_mark, whole};
use crate::spreadsheet::{Cells, cells};

/// A column's header, and the function that gives its cell in a row.
type Column<T> = (&'static str, fn(&T) -> Option<String>);

const TARGET_LABELS: [Column<Labels>; 2] = [
    ("model", |it| non_empty(&it.model)),
    ("channel", |it| non_empty(&it.channel)),
];

const LABELS: [Column<Labels>; 4] = [
    ("variant", |it| non_empty(&it.variant)),
    ("size", |it| {
        it.target_tokens.map(|tokens| tokens.to_string())
    }),
    ("at once", |it| {
        it.concurrency.map(|width| width.to_string())
    }),
    ("phase", |it| {
        non_empty(&it.phase)
            .filter(|_| !["concurrency", "length", "decode"].contains(&it.experiment.as_str()))
    }),
];

const FIGURES: &[Column<Cell>] = &[
    ("n", |it| {
        Some(format!(
            "{}{}",
            it.first_token.n,
            small_sample_mark(it.first_token.tail_ok)
        ))
    }),
    ("errors", |it| Some(it.first_token.errors.to_string())),
    ("broke off", |it| {
        (it.broken_off > 0).then(|| it.broken_off.to_string())
    }),
    ("prompt", |it| {
        it.input_tokens.map(|_| whole(it.input_tokens))
    }),
    ("cached", |it| it.hit_rate.map(|_| percent(it.hit_rate))),
    ("p50", |it| Some(percentile(it, "p50"))),
    ("its 95% interval", |it| {
        it.first_token
            .p50_low
            .map(|low| format!("{} to {}", ms(Some(low)), ms(it.first_token.p50_high)))
    }),
    ("p95", |it| Some(percentile(it, "p95"))),
    ("p99", |it| {
        it.first_token.tail_ok.then(|| percentile(it, "p99"))
    }),
    ("content", |it| {
        (it.first_content_ms != it.median_ms()).then(|| ms(it.first_content_ms))
    }),
    ("cold/warm", |it| {
        it.cold_warm_ratio.map(|ratio| format!("{ratio:.1}"))
    }),
    ("queue", |it| {
        it.queue_ms
            .filter(|_| is_under_load(it))
            .map(|_| ms(it.queue_ms))
    }),
    ("prefill", |it| {
        it.prefill_ms
            .filter(|_| is_under_load(it))
            .map(|_| ms(it.prefill_ms))
    }),
    ("total", |it| Some(ms(it.total_ms))),
    ("output", |it| {
        has_long_output(it).then(|| whole(it.output_tokens))
    }),
    ("tokens/s", |it| {
        has_long_output(it).then(|| figure(it.tokens_per_s))
    }),
    ("valid JSON", |it| {
        it.valid_json.map(|_| percent(it.valid_json))
    }),
];

const CHANGE: &[Column<Difference>] = &[
    ("against", |it| non_empty(&it.against)),
    ("in", |it| non_empty(it.metric)),
    ("change in p50", |it| Some(signed(figure(Some(it.p50))))),
    ("its 95% interval", |it| {
        let end = |end: Option<f64>| end.map(|_| signed(figure(end)));
        interval(end(it.p50_low), end(it.p50_high))
    }),
    ("", |it| {
        let verdict = if it.clear {
            "clear"
        } else if it.p50_low.is_some() {
            "may be chance"
        } else {
            "too few to tell"
        };
        Some(verdict.into())
    }),
];

const LOWER_BOUND_LEGEND: &str =
    "≥ Requests were still waiting when the run was stopped, so the figure is at least this.";

const ROUND_TRIP_HEADER: [&str; 7] = [
    "channel",
    "n",
    "errors",
    "DNS",
    "connect",
    "TLS",
    "round trip",
];

fn percentile(cell: &Cell, name: &str) -> String {
    let figures = &cell.first_token;
    bounded(ms(figures.percentile(name)), figures.is_lower_bound(name))
}

impl Render for Summary {
    fn document(&self) -> Document {
        let is_varied = |(_, label): &Column<Labels>| {
            self.cells
                .iter()
                .any(|it| label(&it.labels) != label(&self.cells[0].labels))
        };
        let (varied, same): (Vec<_>, Vec<_>) = TARGET_LABELS.into_iter().partition(is_varied);
        let mut shared_labels = String::new();
        if let Some(cell) = self.cells.first() {
            for (name, label) in same {
                if let Some(value) = label(&cell.labels) {
                    shared_labels += &format!(", {name} {value}");
                }
            }
        }
        let totals = format!(
            "{} requests{shared_labels}. Left out, as they calibrate, prime or warm up: {}.",
            self.requests, self.left_out
        );
        let legend =
            "Times are in ms. p50 and p95 are of the first token; the other figures are medians.";
        let has_lower_bounds = self
            .cells
            .iter()
            .any(|it| it.first_token.is_lower_bound("p95"));
        let mut document = Document::default()
            .paragraph(totals)
            .paragraph_if(!self.cells.is_empty(), legend)
            .paragraph_if(has_lower_bounds, LOWER_BOUND_LEGEND);

        let labels = [&varied[..], &LABELS].concat();
        for cells in self
            .cells
            .chunk_by(|a, b| a.labels.experiment == b.labels.experiment)
        {
            let name = &cells[0].labels.experiment;
            let rows: Vec<_> = cells.iter().collect();
            let changes: Vec<_> = self
                .differences
                .iter()
                .filter(|it| it.labels.experiment == *name)
                .collect();
            document = document.heading(name);
            document = table(document, &labels, FIGURES, &rows, |it| &it.labels);
            document = table(document, &labels, CHANGE, &changes, |it| &it.labels);
            document = document.plots(plots::of(cells, &varied));
        }
        if !self.round_trips.is_empty() {
            document = document
                .heading("The list of models, on a new connection")
                .table(
                    ROUND_TRIP_HEADER,
                    self.round_trips.iter().map(round_trip_row),
                );
        }
        document
            .section("Findings", &self.findings)
            .section("Warnings", &self.warnings)
    }

    fn rows(&self) -> Vec<Cells> {
        self.cells.iter().map(cells).collect()
    }
}

fn round_trip_row(trip: &RoundTrip) -> Vec<String> {
    vec![
        trip.channel.clone(),
        trip.n.to_string(),
        trip.errors.to_string(),
        figure(trip.dns_ms),
        figure(trip.connect_ms),
        figure(trip.tls_ms),
        figure(trip.round_trip_ms),
    ]
}

/// Adds a table. A column is left out if no row has a cell for it.
fn table<T>(
    document: Document,
    labels: &[Column<Labels>],
    figures: &[Column<T>],
    rows: &[&T],
    labels_of: fn(&T) -> &Labels,
) -> Document {
    let mut columns: Vec<(&str, Vec<Option<String>>)> = Vec::new();
    for (name, cell) in labels {
        columns.push((name, rows.iter().map(|row| cell(labels_of(row))).collect()));
    }
    for (name, cell) in figures {
        columns.push((name, rows.iter().map(|row| cell(row)).collect()));
    }
    columns.retain(|(_, cells)| cells.iter().any(Option::is_some));
    let line = |index: usize| {
        columns
            .iter()
            .map(|(_, cells)| cells[index].clone().unwrap_or_else(|| "-".into()))
            .collect()
    };
    document.table(
        columns.iter().map(|(name, _)| name),
        (0..rows.len()).map(line),
    )
}

fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

fn ms(value: Option<f64>) -> String {
    if value.is_some_and(|ms| ms < 10.0) {
        figure(value)
    } else {
        whole(value)
    }
}

fn is_under_load(cell: &Cell) -> bool {
    cell.labels.concurrency.is_some()
}

fn has_long_output(cell: &Cell) -> bool {
    ["decode", "concurrency"].contains(&cell.labels.experiment.as_str())
}
