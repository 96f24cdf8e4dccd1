//! One cell against another that differs in one thing.

use firstink_analysis::Change;
use firstink_core::tenths;
use serde::Serialize;

use super::cell::Cell;
use super::labels::Labels;

/// A cell's median less that of the first arm, or of the first channel.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The labels of the cell that is compared.
    #[serde(flatten)]
    pub labels: Labels,
    /// The other arm or channel.
    pub against: String,
    /// What is compared.
    pub metric: &'static str,
    /// The difference of the medians.
    pub p50: f64,
    /// The lower end of its 95% interval, if each side has six values.
    pub p50_low: Option<f64>,
    /// The upper end of that interval.
    pub p50_high: Option<f64>,
    /// Whether the interval leaves out zero.
    pub clear: bool,
}

pub fn of(cells: &[Cell]) -> Vec<Difference> {
    let mut all = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        let earlier = &cells[..index];
        let Some(base) = earlier
            .iter()
            .find(|other| is_comparable(&cell.labels, &other.labels))
        else {
            continue;
        };
        for metric in metrics(cell, base) {
            all.extend(Difference::between(cell, base, metric));
        }
    }
    all
}

impl Difference {
    fn between(cell: &Cell, base: &Cell, metric: &'static str) -> Option<Self> {
        let own_figures = cell.figures(metric);
        let base_figures = base.figures(metric);
        let change = Change::of_independent(&own_figures, &base_figures)?;
        let p50 = tenths(change.p50?);
        let against = if is_ab(&cell.labels) {
            &base.labels.variant
        } else {
            &base.labels.channel
        };
        Some(Self {
            labels: cell.labels.clone(),
            against: against.clone(),
            metric,
            p50,
            p50_low: change.p50_low.map(tenths),
            p50_high: change.p50_high.map(tenths),
            clear: change.is_clear(),
        })
    }
}

/// In `ab`, two cells are comparable if they differ only in their arm. Elsewhere they may differ only in their channel.
fn is_comparable(own: &Labels, other: &Labels) -> bool {
    let mut other = other.clone();
    if is_ab(own) {
        other.variant = own.variant.clone();
    } else {
        other.channel = own.channel.clone();
    }
    other == *own
}

fn metrics(cell: &Cell, base: &Cell) -> Vec<&'static str> {
    let mut metrics = vec!["first_token_ms"];
    let reasons_first = |cell: &Cell| cell.first_content_ms != cell.median_ms();
    if reasons_first(cell) || reasons_first(base) {
        metrics.push("first_content_ms");
    }
    if is_ab(&cell.labels) || cell.labels.experiment == "decode" {
        metrics.push("total_ms");
    }
    metrics
}

fn is_ab(labels: &Labels) -> bool {
    labels.experiment == "ab"
}
