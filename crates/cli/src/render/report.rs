use firstink_analysis::{MIN_RECORDS_FOR_WEIGHT, Metric, Row};

use super::format::{
    bounded, figure, interval, label, measure, percent, signed, small_sample_mark,
};
use super::{LOWER_BOUND, NO_MATCH};
use crate::document::Document;
use crate::output::Render;
use crate::spreadsheet::{Cells, cells};

/// A column's header, and the function that gives its cell. The column is left out if no row has a cell for it.
type Column = (&'static str, fn(&Row) -> Option<String>);

const FIGURES: &[Column] = &[
    ("n", |row| {
        Some(format!(
            "{}{}",
            small_sample_mark(row.figures.tail_ok),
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
        let is_rate = row.metric.parse().is_ok_and(Metric::is_rate);
        is_rate.then(|| percentile(row, "p5"))
    }),
    ("p50", |row| Some(percentile(row, "p50"))),
    ("its 95% interval", |row| {
        let end = |end: Option<f64>| end.map(|_| measure(&row.metric, end));
        interval(end(row.figures.p50_low), end(row.figures.p50_high))
    }),
    ("p90", |row| Some(percentile(row, "p90"))),
    ("p95", |row| Some(percentile(row, "p95"))),
    ("p99", |row| Some(percentile(row, "p99"))),
    ("p99.9", |row| Some(percentile(row, "p999"))),
    ("max", |row| Some(percentile(row, "max"))),
];

/// These columns are much the same for each metric of a view, so only the first metric's table has them.
const SECONDARY: &[Column] = &[
    ("succeeded", |row| {
        let is_shown = row.metric == "total_ms" || row.beside.success_rate != Some(1.0);
        is_shown.then(|| percent(row.beside.success_rate))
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

/// These columns form a table that is shown if anybody gave up or had nothing to read.
const LEAVING: &[Column] = &[
    ("gave up waiting", |row| {
        Some(percent(row.figures.gave_up_rate))
    }),
    ("its 95% interval", |row| {
        let end = |end: Option<f64>| end.map(|_| percent(end));
        interval(
            end(row.figures.gave_up_rate_low),
            end(row.figures.gave_up_rate_high),
        )
    }),
    ("stopped mid-answer", |row| {
        Some(percent(row.figures.stopped_rate))
    }),
    ("reading time starved", |row| {
        row.beside.starved_share.map(|share| percent(Some(share)))
    }),
];

const AGAINST: Column = ("against", |row| Some(label(&row.change.as_ref()?.against)));

const CHANGE: &[Column] = &[
    AGAINST,
    ("change in p50", |row| {
        difference(row, row.change.as_ref()?.p50)
    }),
    ("its 95% interval", |row| {
        let change = row.change.as_ref()?;
        interval(
            difference(row, change.p50_low),
            difference(row, change.p50_high),
        )
    }),
    ("", |row| Some(verdict(row.change.as_ref()?.is_clear()))),
];

const CHANGE_IN_LEAVING: &[Column] = &[
    AGAINST,
    ("change in giving up, points", |row| {
        percentage_points(row.change.as_ref()?.gave_up_rate)
    }),
    ("its 95% interval", |row| {
        let change = row.change.as_ref()?;
        interval(
            percentage_points(change.gave_up_rate_low),
            percentage_points(change.gave_up_rate_high),
        )
    }),
    ("", |row| {
        Some(verdict(row.change.as_ref()?.is_giving_up_clear()))
    }),
];

fn percentile(row: &Row, name: &str) -> String {
    let text = measure(&row.metric, row.figures.percentile(name));
    bounded(text, row.figures.is_lower_bound(name))
}

fn difference(row: &Row, difference: Option<f64>) -> Option<String> {
    Some(signed(measure(&row.metric, Some(difference?))))
}

/// A difference of two shares, in percentage points.
fn percentage_points(difference: Option<f64>) -> Option<String> {
    Some(signed(figure(Some(difference? * 100.0))))
}

fn verdict(is_clear: bool) -> String {
    if is_clear { "clear" } else { "may be chance" }.into()
}

impl Render for Vec<Row> {
    fn document(&self) -> Document {
        let mut document = Document::default().paragraph_if(self.is_empty(), NO_MATCH);
        for (index, rows) in self.chunk_by(|a, b| a.metric == b.metric).enumerate() {
            let is_first = index == 0;
            let title = format!("{}, measured at {}", rows[0].metric, rows[0].point);
            let secondary = if is_first { SECONDARY } else { &[] };
            let all: Vec<_> = rows.iter().collect();
            let compared: Vec<_> = rows.iter().filter(|row| row.change.is_some()).collect();
            let any = |share: fn(&Row) -> Option<f64>| {
                is_first && rows.iter().any(|row| share(row) > Some(0.0))
            };
            let has_give_ups = any(|row| row.figures.gave_up_rate);

            document = table(
                document.paragraph(title),
                &all,
                &[FIGURES, secondary].concat(),
            );
            document = table(document, &compared, CHANGE);
            if has_give_ups
                || any(|row| row.figures.stopped_rate)
                || any(|row| row.beside.starved_share)
            {
                document = table(document, &all, LEAVING);
            }
            if has_give_ups {
                document = table(document, &compared, CHANGE_IN_LEAVING);
            }
        }
        remarks(self).iter().fold(document, Document::paragraph)
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}

fn remarks(rows: &[Row]) -> Vec<String> {
    // Each metric of a view has the same requests.
    let largest_total = |count: fn(&Row) -> usize| {
        let by_metric = rows.chunk_by(|a, b| a.metric == b.metric);
        by_metric
            .map(|rows| rows.iter().map(count).sum())
            .max()
            .unwrap_or(0)
    };
    let mut remarks = Vec::new();
    if rows.iter().any(|row| row.approximate) {
        remarks.push(
            "Percentiles are within 1%, and counts are exact. --exact rounds no value.".into(),
        );
    }
    if rows.iter().any(|row| !row.figures.tail_ok) {
        remarks.push("* Under 100 values: too few to trust the tail.".into());
    }
    if rows.iter().any(|row| !row.figures.lower_bounds.is_empty()) {
        remarks.push(LOWER_BOUND.into());
    }
    let capped = largest_total(|row| row.figures.capped);
    if capped > 0 {
        remarks.push(format!(
            "Records that weigh less than their sample_rate says, as under {MIN_RECORDS_FOR_WEIGHT} in their group have such a rate: {capped}."
        ));
    }
    let warm_ups = largest_total(|row| row.beside.warm_up);
    if warm_ups > 0 {
        remarks.push(format!(
            "Warm-up and background requests left out: {warm_ups}."
        ));
    }
    remarks
}

fn table(document: Document, rows: &[&Row], columns: &[Column]) -> Document {
    let Some(first) = rows.first() else {
        return document;
    };
    let columns: Vec<_> = columns
        .iter()
        .filter(|(_, cell)| rows.iter().any(|row| cell(row).is_some()))
        .collect();
    let mut header: Vec<_> = first
        .group
        .0
        .iter()
        .map(|(name, _)| name.as_str())
        .collect();
    header.extend(columns.iter().map(|(name, _)| *name));
    let line = |row: &&Row| {
        let mut line: Vec<_> = row.group.0.iter().map(|(_, value)| label(value)).collect();
        for (name, cell) in &columns {
            line.push(cell(row).unwrap_or_else(|| placeholder(name).into()));
        }
        line
    };
    document.table(header, rows.iter().map(line))
}

/// Returns the cell for a row that has nothing in a column which another row needs.
fn placeholder(column: &str) -> &'static str {
    match column {
        "no content" => "0",
        "succeeded" => "100.0%",
        _ => "-",
    }
}
