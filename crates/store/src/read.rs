//! Records out of the store, and the requests that they make. Records are joined when they are read,
//! so it does not matter when or in what order they came.

use std::collections::{HashSet, VecDeque};

use firstink_analysis::{JOIN_KEYS, Query, Request, join};
use firstink_core::{Field, Record};
use rusqlite::{Connection, params_from_iter};

use crate::{Error, Problem, Store, row, schema};

/// By the clocks of their machines, the records of one request may start this far apart.
const CLOCK_MARGIN_MS: f64 = 15.0 * 60_000.0;

/// An id that more records have is shared by several requests in any case.
const MAX_WITH_ONE_ID: usize = 500;

/// The search for a record's relatives ends after this many.
const MAX_RELATED: usize = 5_000;

impl Store {
    /// Hands over each record from `since_ms` (Unix time) on, oldest first, until `visit` fails.
    pub fn scan<E: From<Error>>(
        &self,
        since_ms: Option<f64>,
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        self.read(|connection| {
            let (filter, times) = within([since_ms, None]);
            let count = format!("SELECT count(*) FROM records {filter}");
            let all = connection.query_row(&count, params_from_iter(&times), |row| row.get::<_, i64>(0))?;
            let sql = schema::select(Field::ALL, "records", &format!("{filter} ORDER BY start_ms, seq"));
            let mut statement = connection.prepare(&sql)?;
            let records = statement.query_and_then(params_from_iter(times), |row| row::read(row, Field::ALL))?;
            for (done, record) in (1..).zip(records) {
                if let Err(error) = visit(record?) {
                    return Ok(Err(error));
                }
                self.tell(done, all as usize);
            }
            Ok(Ok(()))
        })?
    }

    /// The requests around a query's period, with only the fields that it [reads](Query::reads).
    pub fn narrow_requests(&self, query: &Query) -> Result<Vec<Request>, Error> {
        Ok(join(self.read(|connection| latest(connection, query, &fields(|field| query.reads(field)), usize::MAX))?))
    }

    /// The records that have these ids.
    pub fn get(&self, ids: &[String]) -> Result<Vec<Record>, Error> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let rest = "WHERE id IN (SELECT value FROM json_each(?))";
        self.read(|connection| select(connection, Field::ALL, rest, [serde_json::json!(ids).to_string()]))
    }

    /// The requests around a query's period, without their rhythms, from the latest `most` records.
    /// Also says whether those were all.
    pub fn requests(&self, query: &Query, most: usize) -> Result<(Vec<Request>, bool), Error> {
        let records =
            self.read(|connection| latest(connection, query, &fields(|field| field != Field::Rhythm), most))?;
        let is_whole = records.len() < most;
        Ok((join(records), is_whole))
    }

    /// The requests of the records that have this id or key, and of those that share a key with them.
    pub fn requests_around(&self, id: &str) -> Result<Vec<Request>, Error> {
        self.read(|connection| Ok(join(related(connection, id)?)))
    }

    /// Whether there is no record at all.
    pub fn is_empty(&self) -> Result<bool, Error> {
        self.read(|connection| Ok(!connection.prepare("SELECT 1 FROM records")?.exists([])?))
    }
}

pub fn fields(is_wanted: impl Fn(Field) -> bool) -> Vec<Field> {
    Field::ALL.iter().copied().filter(|&field| is_wanted(field)).collect()
}

/// When the records of a query's requests may start.
pub fn with_margin(query: &Query) -> [Option<f64>; 2] {
    let [since, until] = query.period();
    [since.map(|ms| ms - CLOCK_MARGIN_MS), until.map(|ms| ms + CLOCK_MARGIN_MS)]
}

pub fn latest(connection: &Connection, query: &Query, fields: &[Field], most: usize) -> Result<Vec<Record>, Problem> {
    let (filter, times) = within(with_margin(query));
    let rest = format!("{filter} ORDER BY start_ms DESC LIMIT {}", most.min(i64::MAX as usize));
    let mut records = select(connection, fields, &rest, params_from_iter(times))?;
    records.reverse();
    Ok(records)
}

pub fn within(period: [Option<f64>; 2]) -> (String, Vec<f64>) {
    let tests = period.iter().zip([" AND start_ms >= ?", " AND start_ms < ?"]).filter(|(ms, _)| ms.is_some());
    (format!("WHERE 1{}", tests.map(|(_, test)| test).collect::<String>()), period.into_iter().flatten().collect())
}

pub fn select(
    connection: &Connection,
    fields: &[Field],
    rest: &str,
    values: impl rusqlite::Params,
) -> Result<Vec<Record>, Problem> {
    let mut statement = connection.prepare_cached(&schema::select(fields, "records", rest))?;
    statement.query_and_then(values, |row| row::read(row, fields))?.collect()
}

pub fn related(connection: &Connection, id: &str) -> Result<Vec<Record>, Problem> {
    let tests: Vec<_> = [Field::Id].iter().chain(JOIN_KEYS).map(|field| format!("{} = ?1", field.name())).collect();
    let rest = format!("WHERE {} LIMIT {MAX_WITH_ONE_ID}", tests.join(" OR "));
    let (mut records, mut found) = (Vec::new(), HashSet::new());
    let (mut waiting, mut asked) = (VecDeque::from([id.to_owned()]), HashSet::from([id.to_owned()]));
    while let Some(id) = waiting.pop_front().filter(|_| records.len() < MAX_RELATED) {
        for record in select(connection, Field::ALL, &rest, [id])? {
            if found.insert(record.text(Field::Id).map(str::to_owned)) {
                let keys = JOIN_KEYS.iter().filter_map(|&field| record.text(field)).map(str::to_owned);
                waiting.extend(keys.filter(|key| asked.insert(key.clone())));
                records.push(record);
            }
        }
    }
    Ok(records)
}
