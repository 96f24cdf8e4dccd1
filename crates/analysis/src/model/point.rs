//! Where a record was made.

use std::fmt;
use std::str::FromStr;

use firstink_core::{Field, Record};
use serde::{Deserialize, Serialize};

use super::error::InvalidQuery;

/// The `hop` of a server's record that is no request, but holds spans of a trace.
pub const SPANS_HOP: &str = "span";

/// Whether a record is no request, but holds spans of a trace.
pub fn holds_only_spans(record: &Record) -> bool {
    place(record) == (Vantage::Server, Some(SPANS_HOP))
}

/// From the person inwards. A probe stands apart, so it comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Vantage {
    /// The kit.
    Browser,
    /// A proxy that reads the stream.
    Edge,
    /// The model server; or, with a `hop`, a log or a trace from on the way to it.
    Server,
    /// An experiment's client.
    Probe,
}

impl Vantage {
    /// From the person inwards.
    pub const ALL: [Self; 4] = [Self::Browser, Self::Edge, Self::Server, Self::Probe];

    /// The word in a record.
    pub fn name(self) -> &'static str {
        ["browser", "edge", "server", "probe"][self as usize]
    }

    /// Where a record was made. One that does not say is a browser's.
    pub fn of(record: &Record) -> Self {
        Self::named(record.text(Field::Vantage).unwrap_or_default()).unwrap_or(Self::Browser)
    }

    /// The one that has this word.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|vantage| vantage.name() == name)
    }
}

impl FromStr for Vantage {
    type Err = InvalidQuery;

    fn from_str(name: &str) -> Result<Self, InvalidQuery> {
        let names = Self::ALL.map(Self::name).join(", ");
        Self::named(name).ok_or_else(|| {
            InvalidQuery(format!(
                "{name:?} is not a vantage point; use one of {names}"
            ))
        })
    }
}

/// One vantage point. A request passes each at most once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Point {
    /// Its kind.
    pub vantage: Vantage,
    /// Which edge, log or service.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hop: Option<String>,
}

impl Point {
    /// The model server.
    pub(crate) const SERVER: Self = Self::new(Vantage::Server, None);

    /// The vantage point of this kind and name.
    pub const fn new(vantage: Vantage, hop: Option<String>) -> Self {
        Self { vantage, hop }
    }

    /// Where this record was made.
    pub fn of(record: &Record) -> Self {
        let (vantage, hop) = place(record);
        Self {
            vantage,
            hop: hop.map(str::to_owned),
        }
    }

    /// The label that stands for it in a row, such as `edge:front`.
    pub(crate) fn label(&self) -> String {
        match &self.hop {
            Some(hop) => format!("{}:{hop}", self.vantage.name()),
            None => self.vantage.name().into(),
        }
    }

    pub(crate) fn from_label(label: &str) -> Option<Self> {
        let mut words = label.splitn(2, ':');
        Some(Self {
            vantage: Vantage::named(words.next()?)?,
            hop: words.next().map(str::to_owned),
        })
    }
}

/// As the end of "measured at".
impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.vantage, &self.hop) {
            (Vantage::Server, Some(hop)) => f.write_str(hop),
            (vantage, Some(hop)) => write!(f, "{} {hop}", vantage.name()),
            (vantage, None) => write!(f, "the {}", vantage.name()),
        }
    }
}

/// A [`Point`] that borrows its name.
pub(crate) fn place(record: &Record) -> (Vantage, Option<&str>) {
    let vantage = Vantage::of(record);
    (
        vantage,
        record
            .text(Field::Hop)
            .filter(|_| vantage != Vantage::Browser),
    )
}

/// How far a record's maker is from whoever asked. Edges all have the same depth.
pub(crate) fn depth(record: &Record) -> u8 {
    match place(record) {
        (Vantage::Browser | Vantage::Probe, _) => 0,
        (Vantage::Edge, _) => 1,
        (Vantage::Server, Some(_)) => 2,
        (Vantage::Server, None) => 3,
    }
}

/// Whether a record is a log's line or a span from on the way to the model server, and so no answer.
pub fn is_on_the_way(record: &Record) -> bool {
    depth(record) == 2
}

/// When a record's own maker had the first token.
pub(crate) fn first_token_ms(record: &Record) -> Option<f64> {
    let by_its_account = record
        .number(Field::ServerFirstTokenMs)
        .filter(|_| Vantage::of(record) == Vantage::Server);
    // An answer's text is a token too, and some sources give only that.
    by_its_account
        .or(record.number(Field::FirstTokenMs))
        .or(record.number(Field::FirstContentMs))
}

/// How long a record has waited for text: until its first answer text, its first token, or its end.
pub(crate) fn waited_ms(record: &Record) -> Option<f64> {
    let text_ms = record.number(Field::FirstContentMs);
    text_ms
        .or(first_token_ms(record))
        .or(record.number(Field::TotalMs))
}
