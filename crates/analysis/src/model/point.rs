//! Where a record was made.

use std::fmt;
use std::str::FromStr;

use firstink_core::{Field, Record};
use serde::{Deserialize, Serialize};

use super::error::InvalidQuery;

/// The `hop` of a server's record that holds spans of a trace, and is not a request.
pub const SPANS_HOP: &str = "span";

/// Whether a record holds spans of a trace, and is not a request.
pub fn holds_only_spans(record: &Record) -> bool {
    vantage_and_hop(record) == (Vantage::Server, Some(SPANS_HOP))
}

/// The kinds of vantage point, from the person inwards. A probe is not on that path, so it comes
/// last.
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
    /// All kinds, from the person inwards.
    pub const ALL: [Self; 4] = [Self::Browser, Self::Edge, Self::Server, Self::Probe];

    /// The value of the field `vantage`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Browser => "browser",
            Self::Edge => "edge",
            Self::Server => "server",
            Self::Probe => "probe",
        }
    }

    /// Where a record was made. One that does not say is a browser's.
    pub fn of(record: &Record) -> Self {
        Self::named(record.text(Field::Vantage).unwrap_or_default()).unwrap_or(Self::Browser)
    }

    /// The kind that has this name.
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
pub struct VantagePoint {
    /// Its kind.
    pub vantage: Vantage,
    /// Which edge, log or service.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hop: Option<String>,
}

impl VantagePoint {
    /// The model server.
    pub(crate) const SERVER: Self = Self::new(Vantage::Server, None);

    /// The vantage point of this kind and name.
    pub const fn new(vantage: Vantage, hop: Option<String>) -> Self {
        Self { vantage, hop }
    }

    /// Where this record was made.
    pub fn of(record: &Record) -> Self {
        let (vantage, hop) = vantage_and_hop(record);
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

/// Writes the point so that it can follow "measured at".
impl fmt::Display for VantagePoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.vantage, &self.hop) {
            (Vantage::Server, Some(hop)) => f.write_str(hop),
            (vantage, Some(hop)) => write!(f, "{} {hop}", vantage.name()),
            (vantage, None) => write!(f, "the {}", vantage.name()),
        }
    }
}

/// The record's [`VantagePoint`], without a copy of the hop's name.
pub(crate) fn vantage_and_hop(record: &Record) -> (Vantage, Option<&str>) {
    (Vantage::of(record), hop_of(record))
}

/// The name of the edge, log or service that made a record. A browser has none.
pub(crate) fn hop_of(record: &Record) -> Option<&str> {
    match Vantage::of(record) {
        Vantage::Browser => None,
        _ => record.text(Field::Hop),
    }
}

/// How far from the person a record was made, from the outermost inwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    /// A browser or a probe.
    Client,
    /// Any edge. Only their durations tell the order of several edges.
    Edge,
    /// A log or a trace of a service on the way to the model server.
    Intermediary,
    ModelServer,
}

impl Depth {
    pub fn of(record: &Record) -> Self {
        match vantage_and_hop(record) {
            (Vantage::Browser | Vantage::Probe, _) => Self::Client,
            (Vantage::Edge, _) => Self::Edge,
            (Vantage::Server, Some(_)) => Self::Intermediary,
            (Vantage::Server, None) => Self::ModelServer,
        }
    }
}

/// Whether a record is from the model server, or from a log or a trace on the way to it.
pub(crate) fn is_from_server(record: &Record) -> bool {
    Vantage::of(record) == Vantage::Server
}

/// Whether a record is a log line or a span from a service on the way to the model server. Such a
/// record is not an answer.
pub fn is_intermediary(record: &Record) -> bool {
    Depth::of(record) == Depth::Intermediary
}

/// The time to first token at the record's own vantage point.
pub(crate) fn first_token_ms(record: &Record) -> Option<f64> {
    let server_ms = record
        .number(Field::ServerFirstTokenMs)
        .filter(|_| is_from_server(record));
    // An answer's text is a token too, and some sources give only that.
    server_ms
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
