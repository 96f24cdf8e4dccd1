//! A run's results: a table for each experiment.

use firstink_probe::{Cell, Difference, Labels, RoundTrip, Summary};

use super::{plots, whole};
use crate::document::{Document, figure, interval, percent, signed};
use crate::spreadsheet::{Cells, cells};
use crate::terminal::Shown;

type Column<T> = (&'static str, fn(&T) -> Option<String>);

const WHOSE: [Column<Labels>; 2] = [
    ("model", |it| text(&it.model)),
    ("channel", |it| text(&it.channel)),
];

const LABELS: [Column<Labels>; 4] = [
    ("variant", |it| text(&it.variant)),
    ("size", |it| {
        it.target_tokens.map(|tokens| tokens.to_string())
    }),
    ("at once", |it| {
        it.concurrency.map(|width| width.to_string())
    }),
    ("phase", |it| {
        text(&it.phase)
            .filter(|_| !["concurrency", "length", "decode"].contains(&it.experiment.as_str()))
    }),
];

const FIGURES: &[Column<Cell>] = &[
    ("n", |it| {
        Some(format!(
            "{}{}",
            it.first_token.n,
            if it.first_token.tail_ok { "" } else { "*" }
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
    ("p50", |it| Some(ms(it.first_token.p50))),
    ("its 95% interval", |it| {
        it.first_token
            .p50_low
            .map(|low| format!("{} to {}", ms(Some(low)), ms(it.first_token.p50_high)))
    }),
    ("p95", |it| Some(ms(it.first_token.p95))),
    ("p99", |it| {
        it.first_token.tail_ok.then(|| ms(it.first_token.p99))
    }),
    ("content", |it| {
        (it.first_content_ms != it.first_token.p50).then(|| ms(it.first_content_ms))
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
    ("output", |it| is_long(it).then(|| whole(it.output_tokens))),
    ("tokens/s", |it| {
        is_long(it).then(|| figure(it.tokens_per_s))
    }),
    ("valid JSON", |it| {
        it.valid_json.map(|_| percent(it.valid_json))
    }),
];

const CHANGE: &[Column<Difference>] = &[
    ("against", |it| text(&it.against)),
    ("in", |it| text(it.metric)),
    ("change in p50", |it| Some(signed(figure(Some(it.p50))))),
    ("its 95% interval", |it| {
        let end = |end: Option<f64>| end.map(|_| signed(figure(end)));
        interval(end(it.p50_low), end(it.p50_high))
    }),
    ("", |it| {
        text(if it.clear {
            "clear"
        } else {
            it.p50_low.map_or("too few to tell", |_| "may be chance")
        })
    }),
];

impl Shown for Summary {
    fn document(&self) -> Document {
        let is_varied = |(_, label): &Column<Labels>| {
            self.cells
                .iter()
                .any(|it| label(&it.labels) != label(&self.cells[0].labels))
        };
        let (varied, same): (Vec<_>, Vec<_>) = WHOSE.into_iter().partition(is_varied);
        let whose = self.cells.first().into_iter().flat_map(|cell| {
            same.iter()
                .filter_map(|(name, label)| Some(format!(", {name} {}", label(&cell.labels)?)))
        });
        let labels = [&varied[..], &LABELS].concat();
        let mut document = Document::default().paragraph(format!(
            "{} requests{}. Left out, as they calibrate, prime or warm up: {}.",
            self.requests,
            whose.collect::<String>(),
            self.left_out
        ));
        document = document.paragraph(if self.cells.is_empty() {
            ""
        } else {
            "Times are in ms. p50 and p95 are of the first token; the other figures are medians."
        });
        for cells in self
            .cells
            .chunk_by(|a, b| a.labels.experiment == b.labels.experiment)
        {
            let name = &cells[0].labels.experiment;
            let changes: Vec<_> = self
                .differences
                .iter()
                .filter(|it| it.labels.experiment == *name)
                .collect();
            document = table(
                document.heading(name),
                &labels,
                FIGURES,
                &cells.iter().collect::<Vec<_>>(),
                |it| &it.labels,
            );
            document = table(document, &labels, CHANGE, &changes, |it| &it.labels)
                .plots(plots::of(cells, &varied));
        }
        let trip = |it: &RoundTrip| {
            let times = [it.dns_ms, it.connect_ms, it.tls_ms, it.round_trip_ms].map(figure);
            [it.channel.clone(), it.n.to_string(), it.errors.to_string()]
                .into_iter()
                .chain(times)
                .collect()
        };
        document
            .heading(if self.round_trips.is_empty() {
                ""
            } else {
                "The list of models, on a new connection"
            })
            .table(
                [
                    "channel",
                    "n",
                    "errors",
                    "DNS",
                    "connect",
                    "TLS",
                    "round trip",
                ],
                self.round_trips.iter().map(trip),
            )
            .section("Findings", &self.findings)
            .section("Warnings", &self.warnings)
    }

    fn rows(&self) -> Vec<Cells> {
        self.cells.iter().map(cells).collect()
    }
}

/// A column is left out if no row has a cell for it.
fn table<T>(
    document: Document,
    labels: &[Column<Labels>],
    figures: &[Column<T>],
    rows: &[&T],
    of: fn(&T) -> &Labels,
) -> Document {
    let labels = labels.iter().map(|(name, cell)| {
        (
            *name,
            rows.iter().map(|row| cell(of(row))).collect::<Vec<_>>(),
        )
    });
    let figures = figures
        .iter()
        .map(|(name, cell)| (*name, rows.iter().map(|row| cell(row)).collect()));
    let columns: Vec<_> = labels
        .chain(figures)
        .filter(|(_, cells)| cells.iter().any(Option::is_some))
        .collect();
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

fn text(text: &str) -> Option<String> {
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

fn is_long(cell: &Cell) -> bool {
    ["decode", "concurrency"].contains(&cell.labels.experiment.as_str())
}
