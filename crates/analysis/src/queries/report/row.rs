//! The rows of a report, their order, and how each differs from the one that it is compared with.

use serde::{Deserialize, Serialize};

use super::secondary_stats::SecondaryStats;
use crate::model::point::VantagePoint;
use crate::queries::contrast::Contrast;
use crate::queries::group::Group;
use crate::stats::change::Change;
use crate::stats::clusters::Dependence;
use crate::stats::figures::Figures;
use crate::stats::sorting::Sorting;

/// The figures of one group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// Each dimension's name and its value, in the order of the query.
    pub group: Group,
    /// The metric whose percentiles these are.
    pub metric: String,
    /// The vantage point whose records were read.
    #[serde(flatten)]
    pub point: VantagePoint,
    /// Whether values were rounded before they were counted. Each figure is then within 1%, and the counts are exact.
    pub approximate: bool,
    /// The percentiles and the counts.
    #[serde(flatten)]
    pub figures: Figures,
    /// The figures that do not depend on the metric.
    #[serde(flatten)]
    pub beside: SecondaryStats,
    /// How this row differs from another, if the query compares rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

/// Sorts the rows by their labels, and compares those that differ only in their last label. Each
/// row comes with the dependence of its visits.
pub fn arrange(mut rows: Vec<(Row, &Dependence)>, contrast: Option<&Contrast>) -> Vec<Row> {
    rows.order_by(|a, b| a.0.group.compare(&b.0.group));
    if let Some(contrast) = contrast {
        for alike in rows.chunk_by_mut(|a, b| a.0.group.differs_only_in_last(&b.0.group)) {
            compare(alike, contrast);
        }
    }
    rows.into_iter().map(|(row, _)| row).collect()
}

fn compare(rows: &mut [(Row, &Dependence)], contrast: &Contrast) {
    let is_base =
        |row: &Row| contrast.base.as_deref() == Some(row.group.last().unwrap_or_default());
    rows.order_by_key(|(row, _)| !is_base(row));
    for index in 1..rows.len() {
        let base = match contrast.base {
            Some(_) => rows.first().filter(|(row, _)| is_base(row)),
            None => rows
                .get(index - 1)
                .filter(|(row, _)| row.group.last().is_some()),
        };
        let Some((base, base_visits)) = base else {
            continue;
        };
        let (own, own_visits) = &rows[index];
        let change = Change::between((&own.figures, own_visits), (&base.figures, base_visits));
        let against = base.group.last().map(str::to_owned);
        rows[index].0.change = change.map(|change| Change { against, ..change });
    }
}
