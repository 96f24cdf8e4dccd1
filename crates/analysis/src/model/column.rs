//! The columns of a joined row. A row is one record, with all that the rest of its request adds to it.

use std::fmt;

use firstink_core::{Field, Kind};

/// No more tags are looked at in one analysis.
pub const MAX_TAG_NAMES: usize = 100;

/// Each column holds either numbers or labels, and a row may have no value in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Column {
    /// A field of the record. `time` is the start of the request, and `missing` is JSON.
    Field(Field),
    /// What is worked out from several fields, or from the join.
    Derived(Derived),
    /// The names in a list, as a JSON array.
    Names(List),
    /// The value that belongs to the name at this index of a list.
    Item(List, usize),
    /// The item of [`List::Tags`] that has this name.
    Tag(String),
}

/// Named values, of which each row has its own choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum List {
    /// The request's tags.
    Tags,
    /// The segments of its waterfall, in ms.
    Segments,
    /// Its time to first token at each vantage point, if several have seen that.
    Layers,
}

/// The columns that are computed, and are not fields of the record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Derived {
    /// A whole number under 2^53 that tells the row from all others.
    Serial,
    /// A hash of the record's id, by which samples are drawn.
    IdHash,
    /// A hash of `visit_id`, by which samples of whole visits are drawn.
    VisitHash,
    /// The class of the row's weight, if that is 2 or more.
    WeightClass,
    /// The range that the number of input tokens lies in, such as `2-10k`.
    InputBucket,
    /// Whether the prompt cache was a `hit`, a `partial` one, a `miss` or `unknown`.
    Cache,
    /// `true` if the request was retried, and `false` if not.
    Retried,
    /// How the request ended, as far as that decides how it counts.
    Ending,
    /// `true` if nobody waited for the request.
    WarmUp,
    /// `cold` or `warm`, if an experiment meant the request to be so.
    Warmth,
    /// `true` if the answer can be replayed.
    Replayable,
    /// How many of the request's records lie further out, or else why the record stands alone.
    Chain,
    /// The time from the first token to the end of the answer.
    TailMs,
    /// The share of the prompt that was cached.
    HitRate,
    /// The share of the reading time in which the reader had nothing to read.
    StarvedShare,
    /// The time to first token divided by `predicted_ms`.
    PredictionRatio,
    /// For a request without a first paint: the first content of a hidden tab, or else how long
    /// the request lasted.
    PaintStandInMs,
    /// For a request without `wait_ms`: the same time, counted from the click.
    WaitStandInMs,
    /// How long the turn took. Only the row of a turn's first request has it.
    TurnMs,
    /// How many requests the turn has. Only the row of its first request has it.
    TurnSteps,
    /// How the turn ended. Only the row of its first request has it.
    TurnEnding,
}

impl Derived {
    /// All of them.
    pub const ALL: &[Self] = &[
        Self::Serial,
        Self::IdHash,
        Self::VisitHash,
        Self::WeightClass,
        Self::InputBucket,
        Self::Cache,
        Self::Retried,
        Self::Ending,
        Self::WarmUp,
        Self::Warmth,
        Self::Replayable,
        Self::Chain,
        Self::TailMs,
        Self::HitRate,
        Self::StarvedShare,
        Self::PredictionRatio,
        Self::PaintStandInMs,
        Self::WaitStandInMs,
        Self::TurnMs,
        Self::TurnSteps,
        Self::TurnEnding,
    ];

    /// Stores know a column by this name, so it must not change, even where the variant's name does.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Serial => "serial",
            Self::IdHash => "lot",
            Self::VisitHash => "visit_lot",
            Self::WeightClass => "weight_class",
            Self::InputBucket => "input_bucket",
            Self::Cache => "cache",
            Self::Retried => "retried",
            Self::Ending => "ending",
            Self::WarmUp => "warm_up",
            Self::Warmth => "warmth",
            Self::Replayable => "replayable",
            Self::Chain => "chain",
            Self::TailMs => "tail_ms",
            Self::HitRate => "hit_rate",
            Self::StarvedShare => "starved_share",
            Self::PredictionRatio => "prediction_ratio",
            Self::PaintStandInMs => "paint_stand_in_ms",
            Self::WaitStandInMs => "wait_stand_in_ms",
            Self::TurnMs => "turn_ms",
            Self::TurnSteps => "turn_steps",
            Self::TurnEnding => "turn_ending",
        }
    }

    fn is_numeric(self) -> bool {
        matches!(
            self,
            Self::Serial
                | Self::IdHash
                | Self::VisitHash
                | Self::StarvedShare
                | Self::TailMs
                | Self::HitRate
                | Self::PredictionRatio
                | Self::PaintStandInMs
                | Self::WaitStandInMs
                | Self::TurnMs
                | Self::TurnSteps
        )
    }
}

impl List {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::Tags, Self::Segments, Self::Layers];

    /// The word that the names of its columns start with.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tags => "tag",
            Self::Segments => "segment",
            Self::Layers => "layer",
        }
    }

    /// Reads a value of [`Column::Names`].
    pub fn parse_names(json: &str) -> Vec<String> {
        serde_json::from_str(json).unwrap_or_default()
    }
}

impl Column {
    /// The request's start, in Unix ms.
    pub const TIME: Self = Self::Field(Field::Time);

    /// See [`Derived::Serial`].
    pub const SERIAL: Self = Self::Derived(Derived::Serial);

    /// See [`Derived::IdHash`].
    pub const ID_HASH: Self = Self::Derived(Derived::IdHash);

    /// A row weighs the inverse of this.
    pub const SAMPLE_RATE: Self = Self::Field(Field::SampleRate);

    /// All columns except the items of lists, whose number varies.
    pub fn without_items() -> impl Iterator<Item = Self> {
        let is_kept = |field: &&Field| {
            **field != Field::Tags && !matches!(field.kind(), Kind::Rhythm | Kind::Spans)
        };
        let fields = Field::ALL.iter().filter(is_kept).copied().map(Self::Field);
        let derived = Derived::ALL.iter().copied().map(Self::Derived);
        fields.chain(derived).chain(List::ALL.map(Self::Names))
    }

    /// The column that a store knows by this name.
    pub fn named(name: &str) -> Option<Self> {
        let as_item = || {
            let (list, index) = name.split_once('_')?;
            let list = List::ALL.into_iter().find(|it| it.name() == list)?;
            Some(Self::Item(list, index.parse().ok()?))
        };
        as_item().or_else(|| Self::without_items().find(|column| column.to_string() == name))
    }

    /// Whether it holds numbers, and not labels.
    pub fn is_numeric(&self) -> bool {
        match self {
            Self::Field(field) => field.is_numeric(),
            Self::Derived(derived) => derived.is_numeric(),
            Self::Item(list, _) => *list != List::Tags,
            Self::Names(_) | Self::Tag(_) => false,
        }
    }
}

/// Stores know a column by this name, so it must not change.
impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field) => f.write_str(field.name()),
            Self::Derived(derived) => f.write_str(derived.name()),
            Self::Names(list) => write!(f, "{}_list", list.name()),
            Self::Item(list, index) => write!(f, "{}_{index}", list.name()),
            Self::Tag(name) => write!(f, "tags.{name}"),
        }
    }
}
