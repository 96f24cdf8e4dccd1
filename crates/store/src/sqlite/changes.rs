//! The joined rows that differ from the stored ones, because records have come or gone.
//!
//! The stored rows are those of the records up to the `seq` in the table `progress`. A record that is
//! deleted or replaced leaves its keys in the table `retired`, until the rows around it are written anew.

use firstink_analysis::table::Block;
use firstink_analysis::{KeyKind, MAX_RECORDS_PER_KEY};
use firstink_core::{Field, Record};
use rusqlite::Connection;

use super::records::select;
use super::{row, schema};
use crate::error::Problem;
use crate::joiner::{Holders, JOINED_FIELDS, Key, Lookup, Neighbourhood, Room};

/// How far the joiner is.
#[derive(Clone, Copy)]
pub struct Position {
    /// The records up to this `seq` have their rows.
    pub joined: i64,
    /// The `seq` of the latest record.
    pub last: i64,
    /// How often rows have been written.
    pub version: i64,
}

impl Position {
    pub fn read(connection: &Connection) -> Result<Self, Problem> {
        let sql = "SELECT joined, ifnull((SELECT max(seq) FROM records), 0), version FROM progress";
        let (joined, last, version) = connection.query_row(sql, [], |row| row.try_into())?;
        Ok(Self {
            joined,
            last,
            version,
        })
    }
}

/// Several steps that all join with the records up to one `seq`. So a later step need not rewrite
/// the rows of an earlier one, and a large import writes each row once, in whatever order its records are.
#[derive(Clone, Copy)]
pub struct Run {
    /// The rows up to this `seq` were written before the run.
    pub earlier: i64,
    /// No record after this `seq` is looked at.
    pub horizon: i64,
}

impl Run {
    pub fn from(position: Position) -> Self {
        Self {
            earlier: position.joined,
            horizon: position.last.max(position.joined),
        }
    }
}

/// The records of one step, which have been read but not yet joined.
pub struct Step {
    neighbourhood: Neighbourhood<i64>,
    earlier: i64,
    /// The new records lie after the first `seq`, and up to the second.
    after: i64,
    up_to: i64,
    retired: Vec<i64>,
}

pub struct Changes {
    /// The new rows.
    pub rows: Vec<Block>,
    /// The serials of the stored rows that no longer hold, sorted.
    pub outdated: Vec<u64>,
    /// With these, the records up to this `seq` have their rows.
    pub joined: i64,
    /// The retired records that these account for.
    pub retired: Vec<i64>,
}

impl Changes {
    /// Whether the stored row with this serial no longer holds.
    pub fn outdates(&self, serial: u64) -> bool {
        self.outdated.binary_search(&serial).is_ok()
    }
}

impl Step {
    /// Reads up to `most` retired or new records, with their relatives. `None` if those are too many.
    pub fn read(
        connection: &Connection,
        position: Position,
        mut run: Run,
        most: usize,
    ) -> Result<Option<Self>, Problem> {
        let from = format!("retired LIMIT {most}");
        let (retired, gone): (Vec<_>, Vec<_>) =
            select(connection, &schema::key_fields(), &from, [])?
                .into_iter()
                .unzip();
        if !gone.is_empty() {
            // Rows of this very run may have had something from them.
            run.earlier = position.joined;
        }
        let (new, up_to) =
            next_records(connection, position.joined, run.horizon, most - gone.len())?;
        let neighbourhood = Neighbourhood::find(&Indexes { connection, run }, new, &gone)?;
        Ok(neighbourhood.map(|neighbourhood| Self {
            neighbourhood,
            earlier: run.earlier,
            after: position.joined,
            up_to,
            retired,
        }))
    }

    /// Whether it has every new record up to this `seq`.
    pub fn reaches(&self, seq: i64) -> bool {
        self.up_to >= seq
    }

    pub fn join(self) -> Changes {
        let mut outdated: Vec<_> = self.retired.iter().map(|&seq| seq as u64).collect();
        let rows = self.neighbourhood.rows(|seq, _| {
            let is_due = seq <= self.earlier || (seq > self.after && seq <= self.up_to);
            let serial = is_due.then_some(seq as u64)?;
            outdated.push(serial);
            Some(serial)
        });
        outdated.sort_unstable();
        Changes {
            rows,
            outdated,
            joined: self.up_to,
            retired: self.retired,
        }
    }
}

/// Up to `most` records after one `seq` and up to another. Also returns the `seq` up to which those are all.
fn next_records(
    connection: &Connection,
    after: i64,
    horizon: i64,
    most: usize,
) -> Result<(Vec<(i64, Record)>, i64), Problem> {
    let sql = schema::select(
        &JOINED_FIELDS,
        "records WHERE seq > ? AND seq <= ? ORDER BY seq",
    );
    let mut statement = connection.prepare_cached(&sql)?;
    let mut room = Room::default();
    let mut records = Vec::new();
    for numbered in
        statement.query_and_then([after, horizon], |row| row::numbered(row, &JOINED_FIELDS))?
    {
        let (seq, record) = numbered?;
        if records.len() == most || !room.take(&record) {
            return Ok((records, seq - 1));
        }
        records.push((seq, record));
    }
    Ok((records, horizon))
}

/// Finds the records of a run through the indexes of their keys.
struct Indexes<'a> {
    connection: &'a Connection,
    run: Run,
}

impl Lookup for Indexes<'_> {
    type Place = i64;

    fn holders(&self, keys: &[Key]) -> Result<Vec<Holders<i64>>, Problem> {
        let mut all = Vec::with_capacity(keys.len());
        for same_kind in keys.chunk_by(|a, b| a.0 == b.0) {
            let mut statement = self.connection.prepare_cached(&search(same_kind[0].0))?;
            for (_, id) in same_kind {
                let seqs = statement.query_map((id, self.run.horizon), |row| row.get(0))?;
                let mut places: Vec<i64> = seqs.collect::<Result<_, _>>()?;
                let one_too_many = places.get(MAX_RECORDS_PER_KEY).copied();
                if let Some(seq) = one_too_many {
                    let was_crowded_before = seq <= self.run.earlier;
                    places.retain(|&seq| !was_crowded_before && seq <= self.run.earlier);
                }
                all.push(Holders {
                    is_crowded: one_too_many.is_some(),
                    places,
                });
            }
        }
        Ok(all)
    }

    fn records(&self, places: Vec<i64>) -> Result<Vec<(i64, Record)>, Problem> {
        let from = "records WHERE seq IN (SELECT value FROM json_each(?))";
        select(
            self.connection,
            &JOINED_FIELDS,
            from,
            [serde_json::json!(places).to_string()],
        )
    }
}

/// The first records that have an id of this kind: one more than may have it.
fn search(kind: KeyKind) -> String {
    let in_field = |field: &Field| {
        format!(
            "SELECT seq FROM records WHERE {} = ?1 AND seq <= ?2",
            field.name()
        )
    };
    let selects: Vec<_> = kind.fields().iter().map(in_field).collect();
    format!(
        "{} ORDER BY seq LIMIT {}",
        selects.join(" UNION "),
        MAX_RECORDS_PER_KEY + 1
    )
}
