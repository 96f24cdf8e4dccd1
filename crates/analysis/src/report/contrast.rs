//! One row against another: a day against the day before, after against before, a release against the last.

use serde::{Deserialize, Serialize};

use super::Row;
use crate::sample::rounded;
use crate::{Dimension, InvalidQuery};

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

#[derive(Clone, Debug)]
pub(crate) struct Contrast {
    pub label: Dimension,
    /// The value that the others are held against. Without one, each is held against the one before.
    base: Option<String>,
}

impl Contrast {
    pub fn trend(step: &str) -> Result<Self, InvalidQuery> {
        match step {
            "hour" | "day" | "week" => Ok(Self {
                label: step.parse()?,
                base: None,
            }),
            _ => Err(InvalidQuery(format!(
                "{step:?} is not the step of a trend; use hour, day or week"
            ))),
        }
    }

    pub fn split(at_ms: f64) -> Self {
        Self::against((Dimension::period(at_ms), "before".into()))
    }

    pub fn against((label, base): (Dimension, String)) -> Self {
        Self {
            label,
            base: Some(base),
        }
    }

    /// The rows are sorted, and the label that is compared is their last.
    pub fn apply(&self, rows: &mut [Row]) {
        let value = |row: &Row| row.group.last().and_then(|(_, value)| value.clone());
        let is_base = |row: &Row| self.base == Some(value(row).unwrap_or_default());
        for alike in
            rows.chunk_by_mut(|a, b| a.group[..a.group.len() - 1] == b.group[..b.group.len() - 1])
        {
            alike.sort_by_key(|row| !is_base(row));
            for index in 1..alike.len() {
                let base = match self.base {
                    Some(_) => alike.first().filter(|row| is_base(row)),
                    None => alike.get(index - 1).filter(|row| value(row).is_some()),
                };
                alike[index].change = base.and_then(|base| {
                    let own = &alike[index].figures;
                    let (p50_low, p50_high) = own
                        .against(&base.figures)
                        .map(|[low, _, high]| (rounded(low), rounded(high)))
                        .unzip();
                    Some(Change {
                        against: value(base),
                        p50: rounded(own.p50? - base.figures.p50?),
                        p50_low,
                        p50_high,
                    })
                });
            }
        }
    }
}
