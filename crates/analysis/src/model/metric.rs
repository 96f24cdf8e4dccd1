//! What a report measures, and how each request counts for it.

use std::fmt;
use std::str::FromStr;

use firstink_core::{Field, Outcome, Role};

use super::cells::Cells;
use super::column::{Column, Derived};
use super::ending::Ending;
use super::error::InvalidQuery;
use super::filter::Filter;
use super::point::Vantage;

/// A numeric field of the record, or a figure that is worked out from several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric(Source);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Field(Field),
    Derived(Derived),
}

/// Which of a metric's two columns has given a row's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Value,
    StandIn,
    Neither,
}

/// What a request's number means for a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// It is the metric's value, and counts.
    Counted,
    /// Nothing was painted in a hidden tab. The number is when the text arrived.
    Unseen,
    /// The person gave up before the mark. The number is how long they had waited, so the mark would have come later.
    Censored,
    /// The person stopped an answer whose whole length is the metric. The number is how long it had lasted.
    CutShort,
    /// The request has no value that counts, and any number means nothing.
    Absent,
}

/// How one request counts for a metric.
#[derive(Clone, Copy)]
pub struct Observation {
    pub ending: Ending,
    pub reading: Reading,
    pub number: Option<f64>,
}

impl Metric {
    pub(crate) const WAIT: Self = Self::from_field(Field::WaitMs);
    pub(crate) const FIRST_PAINT: Self = Self::from_field(Field::FirstPaintMs);
    pub(crate) const FIRST_CONTENT: Self = Self::from_field(Field::FirstContentMs);
    pub(crate) const FIRST_TOKEN: Self = Self::from_field(Field::FirstTokenMs);
    pub(crate) const SERVER_FIRST_TOKEN: Self = Self::from_field(Field::ServerFirstTokenMs);
    pub(crate) const TOTAL: Self = Self::from_field(Field::TotalMs);
    pub(crate) const TAIL: Self = Self(Source::Derived(Derived::TailMs));
    pub(crate) const HIT_RATE: Self = Self(Source::Derived(Derived::HitRate));
    pub(crate) const STARVED_SHARE: Self = Self(Source::Derived(Derived::StarvedShare));
    pub(crate) const TURN: Self = Self(Source::Derived(Derived::TurnMs));
    pub(crate) const TURN_STEPS: Self = Self(Source::Derived(Derived::TurnSteps));

    /// The metric of a numeric field.
    pub const fn from_field(field: Field) -> Self {
        Self(Source::Field(field))
    }

    /// The record's field, unless the metric is derived from several.
    pub fn field(self) -> Option<Field> {
        match self.0 {
            Source::Field(field) => Some(field),
            Source::Derived(_) => None,
        }
    }

    /// The row's value, if its outcome lets it count.
    pub fn of(self, row: &impl Cells) -> Option<f64> {
        let value = row.number(&self.column())?;
        self.counts(self.ending_of(row).outcome).then_some(value)
    }

    fn name(self) -> &'static str {
        match self.0 {
            Source::Field(field) => field.name(),
            Source::Derived(derived) => derived.name(),
        }
    }

    pub(crate) fn column(self) -> Column {
        match self.0 {
            Source::Field(field) => Column::Field(field),
            Source::Derived(derived) => Column::Derived(derived),
        }
    }

    /// The column that says how long a request without a value has waited.
    pub(crate) fn stand_in(self) -> Option<Column> {
        match self {
            Self::WAIT => Some(Column::Derived(Derived::WaitStandInMs)),
            Self::FIRST_PAINT => Some(Column::Derived(Derived::PaintStandInMs)),
            _ if self.is_first_mark() => Some(Self::TOTAL.column()),
            _ => None,
        }
    }

    pub(crate) fn ending_column(self) -> Column {
        if self.is_of_turns() {
            Column::Derived(Derived::TurnEnding)
        } else {
            Column::Derived(Derived::Ending)
        }
    }

    /// The marks that a vantage point can have, from the latest to the earliest.
    pub(crate) fn marks(vantage: Vantage) -> &'static [Self] {
        match vantage {
            Vantage::Browser => &[
                Self::WAIT,
                Self::FIRST_PAINT,
                Self::FIRST_CONTENT,
                Self::FIRST_TOKEN,
                Self::SERVER_FIRST_TOKEN,
            ],
            Vantage::Edge | Vantage::Probe => &[
                Self::FIRST_CONTENT,
                Self::FIRST_TOKEN,
                Self::SERVER_FIRST_TOKEN,
            ],
            Vantage::Server => &[Self::SERVER_FIRST_TOKEN],
        }
    }

    pub(crate) fn is_time(self) -> bool {
        self.name().ends_with("_ms")
    }

    /// Whether its low values are the bad ones.
    pub fn is_rate(self) -> bool {
        self == Self::HIT_RATE || self.field() == Some(Field::TokensPerS)
    }

    /// Whether its values lie from 0 to 1.
    pub fn is_share(self) -> bool {
        matches!(self, Self::HIT_RATE | Self::STARVED_SHARE)
    }

    /// Whether it grows with the length of the answer.
    pub(crate) fn is_length(self) -> bool {
        use Field::{LastPaintMs, LastTokenMs};
        matches!(self, Self::TOTAL | Self::TAIL | Self::TURN)
            || matches!(self.field(), Some(LastTokenMs | LastPaintMs))
    }

    /// Whether it is a time at which a wait ends.
    pub(crate) fn is_first_mark(self) -> bool {
        matches!(self, Self::WAIT | Self::SERVER_FIRST_TOKEN) || self.name().starts_with("first_")
    }

    /// Whether it ends with the first answer text on screen.
    pub(crate) fn is_painted(self) -> bool {
        matches!(self, Self::WAIT | Self::FIRST_PAINT)
    }

    /// Whether it counts turns, and not requests.
    pub(crate) fn is_of_turns(self) -> bool {
        matches!(self, Self::TURN | Self::TURN_STEPS)
    }

    /// Whether a request with this outcome counts for the metric. An error can be fast, and an
    /// answer that was cut off is short, so either would flatter the figures.
    fn counts(self, outcome: Outcome) -> bool {
        use Field::{FreezeMaxMs, GapMaxMs, GapP50Ms, GapP95Ms, PaintGapMaxMs, StalledMs, Stalls};
        match self.field() {
            Some(
                GapP50Ms | GapP95Ms | GapMaxMs | Stalls | StalledMs | PaintGapMaxMs | FreezeMaxMs,
            ) => true,
            _ if self == Self::STARVED_SHARE => true,
            _ if self.is_first_mark() => outcome != Outcome::Error,
            _ => outcome == Outcome::Completed,
        }
    }

    /// Passes the rows whose value counts, and lies in this range.
    pub(crate) fn counted_within(self, range: std::ops::Range<f64>) -> [Filter; 2] {
        let labels = Ending::labels_where(|ending| self.counts(ending.outcome));
        [
            Filter::Within(self.column(), range),
            Filter::OneOf(self.ending_column(), labels),
        ]
    }

    /// Passes the rows whose value counts.
    pub(crate) fn counted(self) -> [Filter; 2] {
        self.counted_within(f64::NEG_INFINITY..f64::INFINITY)
    }

    /// Passes the rows that are censored, and gives the column of how long they had waited.
    pub(crate) fn censored(self) -> Option<(Column, [Filter; 3])> {
        let stand_in = self.stand_in()?;
        let is_censored = |ending| self.reading(ending, Origin::StandIn) == Reading::Censored;
        let filters = [
            Filter::has_number(stand_in.clone()),
            Filter::lacks_number(self.column()),
            Filter::OneOf(self.ending_column(), Ending::labels_where(is_censored)),
        ];
        Some((stand_in, filters))
    }

    /// The columns that [`Self::observe`] reads.
    pub(crate) fn columns(self) -> impl Iterator<Item = Column> {
        [self.column(), self.ending_column()]
            .into_iter()
            .chain(self.stand_in())
    }

    pub(crate) fn reading(self, ending: Ending, origin: Origin) -> Reading {
        let is_whole_time = matches!(self, Self::TOTAL | Self::TURN);
        match origin {
            Origin::Value if self.counts(ending.outcome) => Reading::Counted,
            Origin::Value if is_whole_time && ending.was_given_up() => Reading::CutShort,
            Origin::StandIn if self.is_painted() && ending.was_hidden() => Reading::Unseen,
            Origin::StandIn if ending.was_given_up() && ending.situation.is_none() => {
                Reading::Censored
            }
            _ => Reading::Absent,
        }
    }

    pub(crate) fn observe(self, row: &impl Cells) -> Observation {
        let value = row.number(&self.column());
        let stand_in = self.stand_in().and_then(|column| row.number(&column));
        let origin = match (value, stand_in) {
            (Some(_), _) => Origin::Value,
            (None, Some(_)) => Origin::StandIn,
            (None, None) => Origin::Neither,
        };
        let ending = self.ending_of(row);
        Observation {
            ending,
            reading: self.reading(ending, origin),
            number: value.or(stand_in),
        }
    }

    fn ending_of(self, row: &impl Cells) -> Ending {
        Ending::parse(row.text(&self.ending_column()).as_deref())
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
            field.is_numeric() && field.role() != Role::Bookkeeping && *field != Field::Status
        };
        let fields = Field::ALL
            .iter()
            .copied()
            .filter(is_metric)
            .map(Self::from_field);
        let all = fields.chain([
            Self::TAIL,
            Self::HIT_RATE,
            Self::STARVED_SHARE,
            Self::TURN,
            Self::TURN_STEPS,
        ]);
        if let Some(metric) = all.clone().find(|metric| metric.name() == name) {
            return Ok(metric);
        }
        let names: Vec<_> = all.map(Self::name).collect();
        Err(InvalidQuery(format!(
            "{name:?} is not a metric; use one of {}",
            names.join(", ")
        )))
    }
}
