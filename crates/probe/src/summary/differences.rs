//! One cell against another that differs in one thing.

use firstink_analysis::Change;
use firstink_core::tenths;
use serde::Serialize;

use super::{Cell, Labels};

/// A cell's median less that of the first arm, or of the first channel.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The cell.
    #[serde(flatten)]
    pub labels: Labels,
    /// The other arm or channel.
    pub against: String,
    /// What is compared.
    pub metric: &'static str,
    /// The difference.
    pub p50: f64,
    /// The lower end of its 95% interval, if each side has six values.
    pub p50_low: Option<f64>,
    /// The upper end.
    pub p50_high: Option<f64>,
    /// Whether the interval leaves out zero.
    pub clear: bool,
}

pub fn of(cells: &[Cell]) -> Vec<Difference> {
    let mut all = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        let (own, is_ab) = (&cell.labels, cell.labels.experiment == "ab");
        let is_base = |other: &&Cell| {
            let (variant, channel) = if is_ab {
                (&own.variant, &other.labels.channel)
            } else {
                (&other.labels.variant, &own.channel)
            };
            Labels {
                variant: variant.clone(),
                channel: channel.clone(),
                ..other.labels.clone()
            } == *own
        };
        let Some(base) = cells[..index].iter().find(is_base) else {
            continue;
        };
        let thinks = [cell, base]
            .iter()
            .any(|it| it.first_content_ms != it.first_token.p50);
        let metrics = [
            ("first_token_ms", true),
            ("first_content_ms", thinks),
            ("total_ms", is_ab || own.experiment == "decode"),
        ];
        for (metric, _) in metrics.into_iter().filter(|(_, matters)| *matters) {
            let (ours, theirs) = (cell.figures(metric), base.figures(metric));
            let Some((a, b)) = ours.p50.zip(theirs.p50) else {
                continue;
            };
            let change = Change::of_independent(&ours, &theirs);
            let p50_low = change.as_ref().and_then(|it| it.p50_low).map(tenths);
            let p50_high = change.as_ref().and_then(|it| it.p50_high).map(tenths);
            let clear = change.is_some_and(|it| it.is_clear());
            let against = if is_ab {
                &base.labels.variant
            } else {
                &base.labels.channel
            }
            .clone();
            all.push(Difference {
                labels: own.clone(),
                against,
                metric,
                p50: tenths(a - b),
                p50_low,
                p50_high,
                clear,
            });
        }
    }
    all
}

/// What each variant of `cache_break` did to the cache that `stable` kept.
pub fn of_variants(cells: &[Cell]) -> Vec<String> {
    let figures = |cell: &Cell| cell.hit_rate.zip(cell.first_token.p50);
    let finding = |cell: &Cell| {
        let stable = cells.iter().find(|it| {
            it.labels.variant == "stable" && it.labels.target_tokens == cell.labels.target_tokens
        })?;
        let ((kept, fast), (left, slow)) = (figures(stable)?, figures(cell)?);
        (kept >= 0.5 && left < kept * 0.75).then(|| {
            format!(
                "{} drops the hit rate from {:.0}% to {:.0}%, and the first token takes {slow:.0} ms in place of {fast:.0}.",
                cell.labels.variant,
                kept * 100.0,
                left * 100.0
            )
        })
    };
    cells.iter().filter_map(finding).collect()
}
