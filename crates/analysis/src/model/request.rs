//! One request, with its record from each vantage point.

use std::sync::Arc;

use firstink_core::{Field, Outcome, Record};
use serde::{Deserialize, Serialize};

use super::keys::JOIN_KEYS;
use super::point::{Depth, first_token_ms};
use super::time::start_ms;
use crate::stats::sorting::Sorting;

/// An error lists no more of the requests that share an id.
const MAX_LISTED_IDS: usize = 10;

/// Records that [`join`](crate::join()) found to be of one request.
#[derive(Clone, Debug)]
pub struct Request {
    records: Vec<Record>,
    /// The records that hold the spans of its trace.
    pub(crate) trace: Option<Arc<[Record]>>,
    /// Copies of the records of its other model calls, such as a failed attempt. Each is a request too.
    pub(crate) other_calls: Vec<Record>,
    pub(crate) unjoined: Option<Unjoined>,
    /// For each of its records, the turn that it begins at that vantage point.
    pub(crate) turns: Vec<Option<Turn>>,
}

/// The requests of one agent turn, taken together.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// From the start of the first request to the end of the last, with the tools' time between them.
    pub ms: Option<f64>,
    pub steps: u32,
    /// The outcome of the last request, since an agent may recover from a step that failed.
    pub outcome: Outcome,
}

/// Why a record stands alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unjoined {
    /// It has none of the keys.
    NoId,
    /// The page was not allowed to read the request id.
    HiddenId,
    /// Its id is that of several requests.
    SharedId,
    /// No other record has its ids.
    NoMatch,
    /// It is one more model call of a request that has joined the call with its answer.
    OtherCall,
}

impl Unjoined {
    const ALL: [Self; 5] = [
        Self::NoId,
        Self::HiddenId,
        Self::SharedId,
        Self::NoMatch,
        Self::OtherCall,
    ];

    /// The label that stands for it in a row.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::NoId => "no_id",
            Self::HiddenId => "hidden_id",
            Self::SharedId => "shared_id",
            Self::NoMatch => "no_match",
            Self::OtherCall => "other_call",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|cause| cause.name() == name)
    }

    /// The cause and what to do about it, to follow a number of records.
    pub fn explain(self) -> &'static str {
        match self {
            Self::NoId => {
                "with no request, response or trace id. For traces, give the script tag data-traceparent. For an edge or a log, have the server send X-Request-Id."
            }
            Self::HiddenId => {
                "whose request id was not readable across origins. Add it to Access-Control-Expose-Headers."
            }
            Self::SharedId => {
                "with an id that several requests share. Give each edge its own --hop, and each request its own trace or request id."
            }
            Self::NoMatch => {
                "whose ids no other vantage point has: not measured there, sampled out, or still on the way."
            }
            Self::OtherCall => {
                "of further calls for a joined request, such as a retry or a tool's step. That is no fault."
            }
        }
    }
}

impl Request {
    /// A record by itself, as it is before any other of its request is known.
    pub fn alone(record: Record) -> Self {
        Self::new(vec![record], None)
    }

    pub(crate) fn new(mut records: Vec<Record>, unjoined: Option<Unjoined>) -> Self {
        // Of two edges, the outer one waited longer. Comparing their waits needs no common clock.
        let waited = |record: &Record| {
            first_token_ms(record)
                .or(record.number(Field::TotalMs))
                .unwrap_or(0.0)
        };
        // A token travels outwards, so a record that ended without one lies outside those that had
        // one.
        let had_token = |record: &Record| {
            first_token_ms(record).is_some()
                || record.outcome().is_none_or(|it| it == Outcome::Completed)
        };
        records.order_by(|a, b| {
            (Depth::of(a), had_token(a))
                .cmp(&(Depth::of(b), had_token(b)))
                .then(waited(b).total_cmp(&waited(a)))
                .then(a.text(Field::Hop).cmp(&b.text(Field::Hop)))
        });
        Self {
            turns: vec![None; records.len()],
            records,
            trace: None,
            other_calls: Vec::new(),
            unjoined,
        }
    }

    /// The request's records, one for each vantage point, from the outermost inwards. There is at
    /// least one.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// Its records, those of its other model calls, and those with the spans of its trace.
    pub fn parts(&self) -> impl Iterator<Item = &Record> {
        self.records
            .iter()
            .chain(&self.other_calls)
            .chain(self.span_records())
    }

    pub(crate) fn span_records(&self) -> &[Record] {
        self.trace.as_deref().unwrap_or_default()
    }

    /// A label, from the outermost record that has it.
    pub fn label(&self, field: Field) -> Option<&str> {
        self.records.iter().find_map(|record| record.text(field))
    }

    /// The request's start in Unix ms, from the outermost record that has a time.
    pub fn start_ms(&self) -> Option<f64> {
        self.records.iter().find_map(start_ms)
    }

    /// A number, from the innermost record that has it.
    pub(crate) fn innermost(&self, field: Field) -> Option<f64> {
        self.records
            .iter()
            .rev()
            .find_map(|record| record.number(field))
    }
}

/// Why an id leads to no single request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RequestLookupError {
    /// No record has it.
    #[error("no record has this as its id, request id, response id or trace id")]
    Unknown,
    /// Several requests have the id. The list holds a record's id for each of the first few.
    #[error("several requests share this id; ask for one of their records: {}", .0.join(", "))]
    Shared(Vec<String>),
}

/// The request that has `id` as a record's id, or else as a key. Where one request caused several
/// further in, that one is meant.
pub fn one_request(mut requests: Vec<Request>, id: &str) -> Result<Request, RequestLookupError> {
    let has = |request: &Request, fields: &[Field]| {
        request
            .records
            .iter()
            .any(|record| fields.iter().any(|&field| record.text(field) == Some(id)))
    };
    let fields = if requests.iter().any(|request| has(request, &[Field::Id])) {
        &[Field::Id]
    } else {
        JOIN_KEYS
    };
    requests.retain(|request| has(request, fields));
    let outermost = requests
        .iter()
        .map(|request| Depth::of(&request.records[0]))
        .min()
        .ok_or(RequestLookupError::Unknown)?;
    requests.retain(|request| Depth::of(&request.records[0]) == outermost);
    if requests.len() > 1 {
        let ids = requests
            .iter()
            .take(MAX_LISTED_IDS)
            .filter_map(|request| request.label(Field::Id));
        return Err(RequestLookupError::Shared(ids.map(str::to_owned).collect()));
    }
    Ok(requests.remove(0))
}
