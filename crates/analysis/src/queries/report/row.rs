//! The rows of a report, their order, and how each differs from the one that it is compared with.

use serde::{Deserialize, Serialize, Serializer};

use super::beside::Beside;
use crate::model::dimension::natural;
use crate::model::point::Point;
use crate::queries::contrast::Contrast;
use crate::stats::figures::Figures;
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;

/// The figures of one group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Each dimension's name and its value, in the order of the query.
    #[serde(serialize_with = "as_map")]
    pub group: Vec<(String, Option<String>)>,
    /// The metric whose percentiles these are.
    pub metric: String,
    /// The vantage point whose records were read.
    #[serde(flatten)]
    pub point: Point,
    /// Whether values were rounded before they were counted. Each figure is then within 1%, and the counts are exact.
    pub approximate: bool,
    /// What they say.
    #[serde(flatten)]
    pub figures: Figures,
    /// What else they say, whatever the metric.
    #[serde(flatten)]
    pub beside: Beside,
    /// Against another row, if the query compares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

fn as_map<S: Serializer>(
    pairs: &[(String, Option<String>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

/// How a row's median differs from another's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// The other row's value of the label that is compared.
    pub against: Option<String>,
    /// This median less the other.
    pub p50: f64,
    /// The lower end of a 95% interval for that, if each row has six values.
    pub p50_low: Option<f64>,
    /// Its upper end.
    pub p50_high: Option<f64>,
}

impl Change {
    /// Whether the interval leaves out zero.
    pub fn is_clear(&self) -> bool {
        self.p50_low.is_some_and(|low| low > 0.0) || self.p50_high.is_some_and(|high| high < 0.0)
    }
}

/// Sorts the rows by their labels, and compares them. The label that is compared must be their last.
pub fn arrange(rows: &mut [Row], contrast: Option<&Contrast>) {
    rows.order_by(|a, b| {
        let [a, b] = [a, b].map(|row| row.group.iter().map(|(_, value)| natural(value)));
        a.cmp(b)
    });
    let Some(contrast) = contrast else {
        return;
    };
    let have_same_other_labels = |a: &Row, b: &Row| {
        let others = a.group.len() - 1;
        a.group[..others] == b.group[..others]
    };
    for alike in rows.chunk_by_mut(have_same_other_labels) {
        compare(alike, contrast);
    }
}

fn compare(rows: &mut [Row], contrast: &Contrast) {
    let is_base = |row: &Row| contrast.base.as_deref() == Some(row.compared().unwrap_or_default());
    rows.order_by_key(|row| !is_base(row));
    for index in 1..rows.len() {
        let base = match contrast.base {
            Some(_) => rows.first().filter(|row| is_base(row)),
            None => rows.get(index - 1).filter(|row| row.compared().is_some()),
        };
        rows[index].change = base.and_then(|base| rows[index].change_from(base));
    }
}

impl Row {
    /// Its value of the label that is compared.
    fn compared(&self) -> Option<&str> {
        self.group.last()?.1.as_deref()
    }

    fn change_from(&self, base: &Self) -> Option<Change> {
        let interval = self.figures.against(&base.figures);
        Some(Change {
            against: base.compared().map(str::to_owned),
            p50: rounded(self.figures.p50? - base.figures.p50?),
            p50_low: interval.map(|[low, ..]| rounded(low)),
            p50_high: interval.map(|[.., high]| rounded(high)),
        })
    }
}
