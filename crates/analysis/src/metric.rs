//! What a report measures, and which records count for it.

use std::fmt;
use std::str::FromStr;

use firstink_core::{Field, Outcome};

use crate::request::View;
use crate::{InvalidQuery, Vantage};

/// A numeric field of the record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric(pub(crate) Field);

impl Metric {
    /// The latest mark that most of these requests have.
    pub(crate) fn latest_of(views: &[View], vantage: Vantage) -> Self {
        use Field::{FirstContentMs, FirstPaintMs, FirstTokenMs, ServerFirstTokenMs, WaitMs};
        let marks = [WaitMs, FirstPaintMs, FirstContentMs, FirstTokenMs, ServerFirstTokenMs].map(Self);
        let marks = &marks[[0, 2, 4, 2][vantage as usize]..];
        let count = |mark: &Self| views.iter().filter(|&&view| mark.of(view).is_some()).count();
        let most = marks.iter().map(count).max().unwrap_or(0);
        *marks.iter().find(|mark| count(mark) * 2 > most).unwrap_or(&marks[0])
    }

    /// Whether it is a time at which a wait ends.
    pub(crate) fn is_first_mark(self) -> bool {
        [Field::WaitMs, Field::ServerFirstTokenMs].contains(&self.0) || self.0.name().starts_with("first_")
    }

    /// The record's value, if its outcome lets it count. An error can be fast, and a cut answer is
    /// short, so either would flatter the figures.
    pub(crate) fn of(self, record: View) -> Option<f64> {
        use Field::{FreezeMaxMs, GapMaxMs, GapP50Ms, GapP95Ms, PaintGapMaxMs, StalledMs, Stalls};
        let outcome = record.own.outcome().unwrap_or(Outcome::Completed);
        let counts = match self.0 {
            GapP50Ms | GapP95Ms | GapMaxMs | Stalls | StalledMs | PaintGapMaxMs | FreezeMaxMs => true,
            _ if self.is_first_mark() => outcome != Outcome::Error,
            _ => outcome == Outcome::Completed,
        };
        record.number(self.0).filter(|_| counts)
    }

    /// Those that have a value, with it, from the lowest up.
    pub(crate) fn ranked<'a>(self, views: &[View<'a>]) -> Vec<(f64, View<'a>)> {
        let mut ranked: Vec<_> = views.iter().filter_map(|&view| Some((self.of(view)?, view))).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}

impl FromStr for Metric {
    type Err = InvalidQuery;

    fn from_str(name: &str) -> Result<Self, InvalidQuery> {
        let is_metric = |field: &Field| {
            field.is_numeric()
                && !matches!(field, Field::V | Field::Time | Field::Received | Field::SampleRate | Field::Status)
        };
        Field::named(name).filter(is_metric).map(Self).ok_or_else(|| {
            let names: Vec<_> = Field::ALL.iter().copied().filter(is_metric).map(Field::name).collect();
            InvalidQuery(format!("{name:?} is not a metric; use one of {}", names.join(", ")))
        })
    }
}
