use firstink_analysis::Row;

use super::NO_MATCH;
use crate::document::{Document, figure, label, percent};
use crate::spreadsheet::{Cells, cells};
use crate::terminal::Shown;

/// A column is left out if no row has a cell for it.
type Column = (&'static str, fn(&Row) -> Option<String>);

const FIGURES: &[Column] = &[
    ("n", |row| {
        Some(format!(
            "{}{}",
            if row.figures.tail_ok { "" } else { "*" },
            row.figures.n
        ))
    }),
    ("errors", |row| Some(row.figures.errors.to_string())),
    ("gave up", |row| Some(row.figures.gave_up.to_string())),
    ("missing", |row| Some(row.figures.missing.to_string())),
    ("no content", |row| {
        (row.figures.no_content > 0).then(|| row.figures.no_content.to_string())
    }),
    ("p5", |row| {
        ["tokens_per_s", "hit_rate"]
            .contains(&row.metric.as_str())
            .then(|| value(row, row.figures.p5))
    }),
    ("p50", |row| Some(value(row, row.figures.p50))),
    ("its 95% interval", |row| {
        Some(format!(
            "{} to {}",
            value(row, Some(row.figures.p50_low?)),
            value(row, row.figures.p50_high)
        ))
    }),
    ("p90", |row| Some(value(row, row.figures.p90))),
    ("p95", |row| Some(value(row, row.figures.p95))),
    ("p99", |row| Some(value(row, row.figures.p99))),
    ("p99.9", |row| Some(value(row, row.figures.p999))),
    ("max", |row| Some(value(row, row.figures.max))),
];

/// These are much the same for each metric of a view, so only the first has them.
const BESIDE: &[Column] = &[
    ("succeeded", |row| {
        let is_news = row.metric == "total_ms" || row.beside.success_rate != Some(1.0);
        is_news.then(|| percent(row.beside.success_rate))
    }),
    ("cached", |row| {
        row.beside.hit_rate.map(|share| percent(Some(share)))
    }),
    ("cold/warm", |row| {
        row.beside
            .cold_warm_ratio
            .map(|ratio| format!("{ratio:.2}"))
    }),
];

const CHANGE: &[Column] = &[
    ("change in p50", |row| {
        Some(signed(row, row.change.as_ref()?.p50))
    }),
    ("its 95% interval", |row| {
        let change = row.change.as_ref()?;
        Some(format!(
            "{} to {}",
            signed(row, change.p50_low?),
            signed(row, change.p50_high?)
        ))
    }),
    ("", |row| {
        row.change.as_ref().map(|change| {
            if change.is_clear() {
                "clear"
            } else {
                "may be chance"
            }
            .into()
        })
    }),
];

fn value(row: &Row, value: Option<f64>) -> String {
    if row.metric == "hit_rate" {
        percent(value)
    } else {
        figure(value)
    }
}

fn signed(row: &Row, difference: f64) -> String {
    format!(
        "{}{}",
        if difference < 0.0 { "" } else { "+" },
        value(row, Some(difference))
    )
}

impl Shown for Vec<Row> {
    fn document(&self) -> Document {
        let mut document =
            Document::default().paragraph(if self.is_empty() { NO_MATCH } else { "" });
        let mut warm_ups = 0;
        for (index, rows) in self.chunk_by(|a, b| a.metric == b.metric).enumerate() {
            let title = format!("{}, measured at {}", rows[0].metric, rows[0].point);
            document = table(
                document.paragraph(title),
                rows,
                &[FIGURES, if index == 0 { BESIDE } else { &[] }].concat(),
            );
            let changed: Vec<_> = rows
                .iter()
                .filter(|row| row.change.is_some())
                .cloned()
                .collect();
            if !changed.is_empty() {
                let against: Column = ("against", |row| {
                    row.change.as_ref().map(|change| label(&change.against))
                });
                document = table(document, &changed, &[&[against], CHANGE].concat());
            }
            warm_ups = warm_ups.max(rows.iter().map(|row| row.beside.warm_up).sum());
        }
        let is_thin = self.iter().any(|row| !row.figures.tail_ok);
        let is_approximate = self.iter().any(|row| row.approximate);
        document
            .paragraph(if is_approximate {
                "Percentiles are within 1%, and counts are exact. --exact rounds no value."
            } else {
                ""
            })
            .paragraph(if is_thin {
                "* Under 100 values: too few to trust the tail."
            } else {
                ""
            })
            .paragraph(if warm_ups > 0 {
                format!("Warm-up and background requests left out: {warm_ups}.")
            } else {
                String::new()
            })
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}

fn table(document: Document, rows: &[Row], columns: &[Column]) -> Document {
    let columns: Vec<_> = columns
        .iter()
        .filter(|(_, cell)| rows.iter().any(|row| cell(row).is_some()))
        .collect();
    let header = rows[0]
        .group
        .iter()
        .map(|(name, _)| name.as_str())
        .chain(columns.iter().map(|(name, _)| *name));
    let line = |row: &Row| {
        let cells = columns
            .iter()
            .map(|(name, cell)| cell(row).unwrap_or_else(|| in_its_place(name).into()));
        row.group
            .iter()
            .map(|(_, value)| label(value))
            .chain(cells)
            .collect()
    };
    document.table(header, rows.iter().map(line))
}

/// What stands in a column that is there for another row's sake.
fn in_its_place(column: &str) -> &'static str {
    match column {
        "no content" => "0",
        "succeeded" => "100.0%",
        _ => "-",
    }
}
