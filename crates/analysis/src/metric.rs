//! What a report measures, and which records count for it.

use std::fmt;
use std::str::FromStr;

use firstink_core::{Field, Outcome};

use crate::request::View;
use crate::{InvalidQuery, Vantage};

/// A numeric field of the record, or a figure that is worked out from several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric(Source);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Field(Field),
    Tail,
    HitRate,
    Turn,
    TurnSteps,
}

impl Metric {
    pub(crate) const TAIL: Self = Self(Source::Tail);
    pub(crate) const HIT_RATE: Self = Self(Source::HitRate);
    pub(crate) const TURN: Self = Self(Source::Turn);
    pub(crate) const TURN_STEPS: Self = Self(Source::TurnSteps);

    pub(crate) const fn from_field(field: Field) -> Self {
        Self(Source::Field(field))
    }

    /// The field that it is, if it is one.
    pub fn field(self) -> Option<Field> {
        if let Source::Field(field) = self.0 {
            Some(field)
        } else {
            None
        }
    }

    fn name(self) -> &'static str {
        match self.0 {
            Source::Field(field) => field.name(),
            Source::Tail => "tail_ms",
            Source::HitRate => "hit_rate",
            Source::Turn => "turn_ms",
            Source::TurnSteps => "turn_steps",
        }
    }

    /// The marks that a vantage point can have, from the latest to the earliest.
    pub(crate) fn marks(vantage: Vantage) -> &'static [Self] {
        const MARKS: [Metric; 5] = [
            Metric::from_field(Field::WaitMs),
            Metric::from_field(Field::FirstPaintMs),
            Metric::from_field(Field::FirstContentMs),
            Metric::from_field(Field::FirstTokenMs),
            Metric::from_field(Field::ServerFirstTokenMs),
        ];
        &MARKS[[0, 2, 4, 2][vantage as usize]..]
    }

    /// The first of `marks` that most requests have.
    pub(crate) fn most_had(marks: &[Self], count: impl Fn(Self) -> usize) -> Self {
        let most = marks.iter().map(|&mark| count(mark)).max().unwrap_or(0);
        *marks
            .iter()
            .find(|&&mark| count(mark) * 2 > most)
            .unwrap_or(&marks[0])
    }

    pub(crate) fn is_time(self) -> bool {
        self.name().ends_with("_ms")
    }

    /// Whether it is a time at which a wait ends.
    pub(crate) fn is_first_mark(self) -> bool {
        matches!(
            self.field(),
            Some(Field::WaitMs | Field::ServerFirstTokenMs)
        ) || self.name().starts_with("first_")
    }

    /// Whether it counts turns, and not requests.
    pub(crate) fn is_of_turns(self) -> bool {
        matches!(self.0, Source::Turn | Source::TurnSteps)
    }

    /// The record's value, if its outcome lets it count.
    pub(crate) fn of(self, view: View) -> Option<f64> {
        self.value(view).filter(|_| self.counts(view.outcome()))
    }

    /// An error can be fast, and a cut answer is short, so either would flatter the figures.
    pub(crate) fn counts(self, outcome: Outcome) -> bool {
        use Field::{FreezeMaxMs, GapMaxMs, GapP50Ms, GapP95Ms, PaintGapMaxMs, StalledMs, Stalls};
        match self.field() {
            Some(
                GapP50Ms | GapP95Ms | GapMaxMs | Stalls | StalledMs | PaintGapMaxMs | FreezeMaxMs,
            ) => true,
            _ if self.is_first_mark() => outcome != Outcome::Error,
            _ => outcome == Outcome::Completed,
        }
    }

    pub(crate) fn value(self, view: View) -> Option<f64> {
        match self.0 {
            Source::Field(field) => view.number(field),
            Source::Tail => Some(view.number(Field::TotalMs)? - view.number(Field::FirstTokenMs)?),
            Source::HitRate => view.hit_rate(),
            Source::Turn => view.turn?.ms,
            Source::TurnSteps => Some(view.turn?.steps.into()),
        }
    }

    /// Those that have a value, with it, from the lowest up.
    pub(crate) fn ranked<'a>(self, views: &[View<'a>]) -> Vec<(f64, View<'a>)> {
        let mut ranked: Vec<_> = views
            .iter()
            .filter_map(|&view| Some((self.of(view)?, view)))
            .collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Metric {
    type Err = InvalidQuery;

    fn from_str(name: &str) -> Result<Self, InvalidQuery> {
        let is_metric = |field: &Field| {
            field.is_numeric()
                && !matches!(
                    field,
                    Field::V | Field::Time | Field::Received | Field::SampleRate | Field::Status
                )
        };
        let fields = Field::ALL
            .iter()
            .copied()
            .filter(is_metric)
            .map(Self::from_field);
        let all = fields.chain([Self::TAIL, Self::HIT_RATE, Self::TURN, Self::TURN_STEPS]);
        all.clone()
            .find(|metric| metric.name() == name)
            .ok_or_else(|| {
                let names: Vec<_> = all.map(Self::name).collect();
                InvalidQuery(format!(
                    "{name:?} is not a metric; use one of {}",
                    names.join(", ")
                ))
            })
    }
}
