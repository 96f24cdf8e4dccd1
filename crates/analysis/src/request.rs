//! One request, with its record from each vantage point.

use std::sync::Arc;

use firstink_core::{Field, Kind, Outcome, Record, Value};

use crate::join::{JOIN_KEYS, Unjoined};
use crate::point::{Point, depth, first_token_ms};
use crate::start_ms;
use crate::turn::Turn;

/// Texts that say what one vantage point saw. All others are labels of the whole request.
const OWN_TEXTS: &[Field] = &[
    Field::Id,
    Field::Vantage,
    Field::Hop,
    Field::Dialect,
    Field::Outcome,
    Field::ErrorType,
    Field::Buffered,
    Field::PaintMethod,
    Field::SpanId,
    Field::ParentSpanId,
];

/// Records that [`join`](crate::join()) found to be of one request.
#[derive(Clone, Debug)]
pub struct Request {
    records: Vec<Record>,
    /// The records that hold the spans of its trace.
    pub(crate) trace: Option<Arc<[Record]>>,
    /// Copies of the records of its other model calls, such as a failed attempt. Each is a request too.
    pub(crate) other_calls: Vec<Record>,
    pub(crate) unjoined: Option<Unjoined>,
}

impl Request {
    pub(crate) fn new(mut records: Vec<Record>, unjoined: Option<Unjoined>) -> Self {
        // Of two edges, the outer one waited longer. That needs no common clock.
        let waited = |record: &Record| {
            first_token_ms(record)
                .or(record.number(Field::TotalMs))
                .unwrap_or(0.0)
        };
        // And a token travels outwards, so one that ended without any lies outside those that had it.
        let has_had_it = |record: &Record| {
            first_token_ms(record).is_some()
                || record.outcome().is_none_or(|it| it == Outcome::Completed)
        };
        records.sort_by(|a, b| {
            (depth(a), has_had_it(a))
                .cmp(&(depth(b), has_had_it(b)))
                .then(waited(b).total_cmp(&waited(a)))
                .then(a.text(Field::Hop).cmp(&b.text(Field::Hop)))
        });
        Self {
            records,
            trace: None,
            other_calls: Vec::new(),
            unjoined,
        }
    }

    /// One for each vantage point, from the outermost inwards. There is at least one.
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

    /// In Unix ms, by the outermost record that has a time.
    pub fn start_ms(&self) -> Option<f64> {
        self.records.iter().find_map(start_ms)
    }

    /// Those of all its records, from the outermost inwards.
    pub(crate) fn tags(&self) -> impl Iterator<Item = &(String, String)> {
        self.records
            .iter()
            .flat_map(|record| match record.get(Field::Tags) {
                Some(Value::Map(tags)) => &tags[..],
                _ => &[],
            })
    }

    pub(crate) fn outermost(&self) -> View<'_> {
        View {
            request: self,
            own: &self.records[0],
            turn: None,
        }
    }

    pub(crate) fn views(&self) -> impl Iterator<Item = View<'_>> {
        self.records.iter().map(|own| View {
            request: self,
            own,
            turn: None,
        })
    }

    pub(crate) fn at(&self, point: &Point) -> Option<View<'_>> {
        self.views().find(|view| point.made(view.own))
    }

    /// What the innermost record that has this figure says.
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
pub enum NotOne {
    /// No record has it.
    #[error("no record has this as its id, request id, response id or trace id")]
    Unknown,
    /// Several requests have it. Here is a record's id for some of them.
    #[error("several requests share this id; ask for one of their records: {}", .0.join(", "))]
    Shared(Vec<String>),
}

/// The request that has `id` as a record's id, or else as a key. Where one request caused several
/// further in, that one is meant.
pub fn one_request(mut requests: Vec<Request>, id: &str) -> Result<Request, NotOne> {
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
        .map(|request| depth(&request.records[0]))
        .min()
        .ok_or(NotOne::Unknown)?;
    requests.retain(|request| depth(&request.records[0]) == outermost);
    if requests.len() > 1 {
        let ids = requests
            .iter()
            .take(10)
            .filter_map(|request| request.label(Field::Id));
        return Err(NotOne::Shared(ids.map(str::to_owned).collect()));
    }
    Ok(requests.remove(0))
}

/// A request as one vantage point saw it, with what the others know of the request itself.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub request: &'a Request,
    pub own: &'a Record,
    /// Where it stands for the whole turn that it begins.
    pub turn: Option<Turn>,
}

impl<'a> View<'a> {
    pub fn text(self, field: Field) -> Option<&'a str> {
        if OWN_TEXTS.contains(&field) {
            self.own.text(field)
        } else {
            self.request.label(field)
        }
    }

    pub fn tag(self, name: &str) -> Option<&'a str> {
        self.request
            .records
            .iter()
            .find_map(|record| record.entry(Field::Tags, name))
    }

    pub fn number(self, field: Field) -> Option<f64> {
        use Field::{
            FlushMs, InputTokens, PredictedMs, ReasoningBudget, Retries, ServerFirstTokenMs,
            TargetTokens,
        };
        let is_of_request = (InputTokens..=FlushMs).contains(&field)
            || (Retries..=PredictedMs).contains(&field)
            || ((ReasoningBudget..=TargetTokens).contains(&field) && field.kind() == Kind::Count);
        let as_server = || {
            first_token_ms(self.own).filter(|_| field == ServerFirstTokenMs && depth(self.own) == 3)
        };
        let of_others = || self.request.innermost(field).filter(|_| is_of_request);
        self.own.number(field).or_else(as_server).or_else(of_others)
    }

    /// How many of the request's records lie further out. `None` if it has no other.
    pub fn place(self) -> Option<usize> {
        let records = &self.request.records;
        records
            .iter()
            .position(|record| std::ptr::eq(record, self.own))
            .filter(|_| records.len() > 1)
    }

    /// A record that names none is taken to be complete.
    pub fn outcome(self) -> Outcome {
        self.turn
            .map(|turn| turn.outcome)
            .or(self.own.outcome())
            .unwrap_or(Outcome::Completed)
    }

    /// The share of the prompt that was cached.
    pub fn hit_rate(self) -> Option<f64> {
        Some(
            self.number(Field::CachedTokens)?
                / self
                    .number(Field::InputTokens)
                    .filter(|&input| input > 0.0)?,
        )
    }

    /// How many requests it stands for.
    pub fn weight(self) -> f64 {
        1.0 / self.own.number(Field::SampleRate).unwrap_or(1.0)
    }
}
