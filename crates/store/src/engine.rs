//! What a store needs of its database.

use std::path::Path;
use std::time::Duration;

use firstink_analysis::{Judge, Query, Request, Row, Sampled};
use firstink_core::{Field, Kind, Record, Value};

use crate::Problem;

/// When records start, in Unix ms: from the first on, and before the second.
pub type Period = [Option<f64>; 2];

/// By the clocks of their machines, the records of one request may start this far apart.
pub const CLOCK_MARGIN_MS: f64 = 15.0 * 60_000.0;

/// An id that more records have joins none of them, and [`Engine::related`] reads no more with one id.
/// An agent's trace of a hundred model calls, each seen at three vantage points, stays below this.
pub const MAX_WITH_ONE_ID: usize = 500;

/// The search for a record's relatives ends after this many.
pub const MAX_RELATED: usize = 5_000;

/// How to go about many records.
pub struct Bulk {
    /// Up to this many, an analysis may hold them all in memory, and is exact.
    pub few: usize,
    pub progress: Box<dyn Fn(usize, usize) + Send + Sync>,
}

impl Default for Bulk {
    fn default() -> Self {
        Self {
            few: 100_000,
            progress: Box::new(|_, _| {}),
        }
    }
}

impl Bulk {
    pub fn tell(&self, done: usize, all: usize) {
        (self.progress)(done, all.max(done));
    }
}

/// Where a method is not explained, [`Store`](crate::Store) has one of its name. Each query [goes in parts](Query::goes_in_parts).
pub trait Engine: Send + Sync {
    fn insert(&self, records: &[&Record]) -> Result<Vec<bool>, Problem>;

    fn ideal_insert(&self) -> (usize, Duration);

    fn roll_up(&self, bulk: &Bulk) -> Result<(), Problem>;

    /// Goes on while `visit` returns true.
    fn scan(
        &self,
        since_ms: Option<f64>,
        bulk: &Bulk,
        visit: &mut dyn FnMut(Record) -> bool,
    ) -> Result<(), Problem>;

    fn get(&self, ids: &[String]) -> Result<Vec<Record>, Problem>;

    /// Whether a period has more than this many records.
    fn has_more(&self, count: usize, period: Period) -> Result<bool, Problem>;

    /// The last `most` records of a period, oldest first. Also says whether those are all.
    fn latest(
        &self,
        period: Period,
        fields: &[Field],
        most: usize,
    ) -> Result<(Vec<Record>, bool), Problem>;

    /// The records that have one of these as their id or a key, and those that a chain of keys links to them. Each comes once.
    fn related(&self, ids: &[&str]) -> Result<Vec<Record>, Problem>;

    fn report(&self, query: &Query, bulk: &Bulk) -> Result<Vec<Row>, Problem>;

    /// Gives each judge the requests of `query`.
    fn judge(&self, query: &Query, judges: &mut [Judge], bulk: &Bulk) -> Result<(), Problem>;

    /// The requests that may match, or an even sample of them if their records are not few; and the share that it is.
    fn sample(
        &self,
        query: &Query,
        fields: &[Field],
        bulk: &Bulk,
    ) -> Result<(Vec<Request>, f64), Problem>;

    /// Shows a diagnosis all requests that may be among its slowest.
    fn seek_slowest(
        &self,
        query: &Query,
        sampled: &mut Sampled,
        fields: &[Field],
        bulk: &Bulk,
    ) -> Result<(), Problem>;

    /// The ids of the records that name this tenant.
    fn ids_of_tenant(&self, tenant: &str) -> Result<Vec<String>, Problem>;

    /// Returns how many there were.
    fn delete_ids(&self, ids: &[&str], bulk: &Bulk) -> Result<usize, Problem>;

    fn delete_before(&self, ms: f64, bulk: &Bulk) -> Result<usize, Problem>;

    /// Clears away what is left on disk of deleted records, as far as it can.
    fn scrub(&self) -> Result<(), Problem>;

    /// The latest time up to `ms` before which it is cheap to delete.
    fn cheap_to_delete_before(&self, ms: f64) -> f64;

    fn back_up(&self, to: &Path) -> Result<(), Problem>;
}

/// When the records of a query's requests may start.
pub fn with_margin(query: &Query) -> Period {
    let [since, until] = query.period();
    [
        since.map(|ms| ms - CLOCK_MARGIN_MS),
        until.map(|ms| ms + CLOCK_MARGIN_MS),
    ]
}

/// The fields that SQLite's schema 2 and ClickHouse's schema 1 have no column for.
pub const ADDED_FIELDS: &[Field] = &[
    Field::FoundBy,
    Field::VisitId,
    Field::SlowScript,
    Field::SlowScriptMs,
    Field::SpanId,
    Field::ParentSpanId,
];

pub fn fields(is_wanted: impl Fn(Field) -> bool) -> Vec<Field> {
    Field::ALL
        .iter()
        .copied()
        .filter(|&field| is_wanted(field))
        .collect()
}

/// All that any of the judges reads.
pub fn fields_for(judges: &[Judge]) -> Vec<Field> {
    fields(|field| judges.iter().any(|judge| judge.query().reads(field)))
}

pub fn id_of(record: &Record) -> &str {
    record.text(Field::Id).unwrap_or_default()
}

/// Reads a column of text, in which a map or a list is JSON.
pub fn value_of(field: Field, text: String) -> Result<Value, String> {
    if field.kind() == Kind::Text {
        return Ok(Value::Text(text));
    }
    Value::from_json(field, &serde_json::from_str(&text).unwrap_or_default())
        .map_err(|error| error.to_string())
}
