//! Goes through more requests than memory holds, a part at a time.

use firstink_analysis::{Request, Required};
use firstink_core::{Field, Record};
use roaring::RoaringTreemap;
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};
use rustc_hash::FxHashMap;

use super::read::within;
use super::related::circle;
use super::{row, schema};
use crate::Problem;
use crate::engine::{Bulk, Period};

pub const AT_ONCE: usize = 10_000;

/// Some records, by their `seq`. A request belongs to them if one of its records does.
pub struct Matches(RoaringTreemap);

impl Matches {
    pub fn find(
        connection: &Connection,
        period: Period,
        required: Option<Required>,
    ) -> Result<Self, Problem> {
        let (mut filter, times) = within(period);
        let mut values: Vec<Value> = times.into_iter().map(Value::Real).collect();
        if let Some(required) = required {
            let (test, value) = match required {
                Required::Text(field, text) => (format!("\"{}\" = ?", field.name()), text.into()),
                Required::AtLeast(field, least) => {
                    (format!("\"{}\" >= ?", field.name()), least.into())
                }
                Required::Tag(name, text) => (
                    "instr(tags, ?)".into(),
                    format!("{}:{}", serde_json::json!(name), serde_json::json!(text)).into(),
                ),
            };
            // A record without a time may belong to a request that has one.
            filter = format!("({filter} OR start_ms IS NULL) AND {test}");
            values.push(value);
        }
        let mut statement =
            connection.prepare(&format!("SELECT seq FROM records WHERE {filter}"))?;
        let seqs = statement.query_map(params_from_iter(values), |row| {
            row.get::<_, i64>(0).map(|seq| seq as u64)
        })?;
        Ok(Self(seqs.collect::<Result<_, _>>()?))
    }

    pub fn len(&self) -> usize {
        self.0.len() as usize
    }
}

#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub connection: &'a Connection,
    pub fields: &'a [Field],
    pub bulk: &'a Bulk,
}

impl Sweep<'_> {
    pub fn gather(self, matches: &Matches, share: f64) -> Result<Vec<Request>, Problem> {
        let mut requests = Vec::new();
        self.each(matches, share, |part| requests.extend(part))?;
        Ok(requests)
    }

    /// Hands over this `share` of the requests that belong to `matches`, each once and whole.
    pub fn each(
        self,
        matches: &Matches,
        share: f64,
        mut visit: impl FnMut(Vec<Request>),
    ) -> Result<(), Problem> {
        let Self {
            connection,
            fields,
            bulk,
        } = self;
        // Multiples of the golden ratio fall evenly, and into step with no pattern of the records.
        let is_drawn =
            |seq: &u64| (seq.wrapping_mul(0x9e37_79b9_7f4a_7c15) as f64) <= share * u64::MAX as f64;
        let (mut drawn, mut done) = (matches.0.iter().filter(is_drawn).peekable(), 0);
        let rest = "WHERE seq IN (SELECT value FROM json_each(?))";
        let mut fetch = connection.prepare(&schema::select(fields, "records", rest))?;
        while drawn.peek().is_some() {
            let part: Vec<_> = drawn.by_ref().take(AT_ONCE).collect();
            let records = fetch.query_and_then([serde_json::json!(part).to_string()], |row| {
                row::numbered(row, fields)
            })?;
            let circle = circle(
                connection,
                fields,
                records.collect::<Result<_, _>>()?,
                i64::MAX,
            )?;
            let seqs: FxHashMap<_, _> = circle
                .records
                .iter()
                .map(|(seq, record)| (record.text(Field::Id), *seq as u64))
                .collect();
            // The first of a request's matching records stands for it, wherever the others lie.
            let is_ours = |request: &Request| {
                let own = request
                    .records()
                    .iter()
                    .map(|record: &Record| seqs[&record.text(Field::Id)]);
                own.filter(|&seq| matches.0.contains(seq))
                    .min()
                    .is_some_and(|seq| part.binary_search(&seq).is_ok())
            };
            visit(circle.join(|_| true).into_iter().filter(is_ours).collect());
            done += part.len();
            bulk.tell(done, (matches.len() as f64 * share) as usize);
        }
        Ok(())
    }
}
