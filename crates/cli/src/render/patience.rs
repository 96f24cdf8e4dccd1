use firstink_analysis::{CurvePoint, MIN_N_FOR_PATIENCE, Patience, SpeedupGain};

use super::NO_MATCH;
use super::format::{figure, label, percent};
use crate::document::Document;
use crate::output::Render;
use crate::spreadsheet::{Cells, cells};

/// The table shows the curves at these seconds. JSON and CSV have every second.
const SECONDS: [usize; 17] = [
    1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 45, 60, 90, 120, 300, 600,
];

const CANNOT_TELL: &str = "cannot tell";

impl Render for Vec<Patience> {
    fn document(&self) -> Document {
        let Some(first) = self.first() else {
            return Document::default().paragraph(NO_MATCH);
        };
        let header = |more: &[&'static str]| {
            let names = first.group.0.iter().map(|(name, _)| name.as_str());
            names.chain(more.iter().copied()).collect::<Vec<_>>()
        };
        let points: Vec<_> = self.iter().flat_map(curve_rows).collect();
        let gains: Vec<_> = self
            .iter()
            .filter_map(|it| Some(gain_sentence(it, it.worth?)))
            .collect();
        let mut document = Document::default()
            .paragraph(format!(
                "Waiting for {}, measured at {}",
                first.metric, first.point
            ))
            .table(
                header(&["n", "gave up", "half are gone after, ms", "more would stay"]),
                self.iter().map(summary_row),
            )
            .table(
                header(&["after", "still waiting", "its 95% interval"]),
                points,
            )
            .section("What a shorter wait is worth", gains);
        if self
            .iter()
            .any(|it| it.worth.is_none() || it.half_gone_ms.is_none())
        {
            document = document.paragraph(format!(
                "It cannot tell on under {MIN_N_FOR_PATIENCE} give-ups or answers, nor beyond the time that {MIN_N_FOR_PATIENCE} people have waited."
            ));
        }
        document
    }

    /// Each point of each curve gets a row. A group without a curve gets one row.
    fn rows(&self) -> Vec<Cells> {
        let mut rows = Vec::new();
        for patience in self {
            let mut summary = cells(patience);
            summary.shift_remove("curve");
            summary.shift_remove("worth");
            if patience.curve.is_empty() {
                rows.push(summary.clone());
            }
            for point in &patience.curve {
                rows.push(summary.clone().into_iter().chain(cells(point)).collect());
            }
        }
        rows
    }
}

fn labels(patience: &Patience) -> Vec<String> {
    patience
        .group
        .0
        .iter()
        .map(|(_, value)| label(value))
        .collect()
}

fn summary_row(patience: &Patience) -> Vec<String> {
    let mut row = labels(patience);
    row.extend([
        patience.n.to_string(),
        patience.gave_up.to_string(),
        patience
            .half_gone_ms
            .map_or(CANNOT_TELL.into(), |ms| figure(Some(ms))),
        patience
            .worth
            .map_or(CANNOT_TELL.into(), |it| percent(Some(it.more_stay))),
    ]);
    row
}

fn curve_rows(patience: &Patience) -> impl Iterator<Item = Vec<String>> {
    let row = |point: &CurvePoint| {
        let mut row = labels(patience);
        row.extend([
            format!("{} s", point.ms / 1000.0),
            percent(Some(point.still_waiting)),
            format!(
                "{} to {}",
                percent(Some(point.low)),
                percent(Some(point.high))
            ),
        ]);
        row
    };
    SECONDS
        .iter()
        .filter_map(|&second| patience.curve.get(second))
        .map(row)
}

fn gain_sentence(patience: &Patience, worth: SpeedupGain) -> String {
    let [more, low, high] =
        [worth.more_stay, worth.low, worth.high].map(|share| (share * 1000.0).round());
    let sentence = format!(
        "With every wait {} ms shorter, {more} more of 1,000 people would stay for the answer (95% interval {low} to {high}).",
        worth.faster_ms
    );
    match &labels(patience)[..] {
        [] => sentence,
        labels => format!("{}: {sentence}", labels.join(", ")),
    }
}
