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
use crate::error::ErrorKind;
use crate::joiner::{Holders, JOINED_FIELDS, Key, Lookup, MemoryBudget, Neighbourhood, key_fields};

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
    pub fn read(connection: &Connection) -> Result<Self, ErrorKind> {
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
    pub fn starting_at(position: Position) -> Self {
        Self {
            earlier: position.joined,
            horizon: position.last.max(position.joined),
        }
    }
}

/// The records of one step, which have been read but not yet joined.
pub struct JoinStep {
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

impl JoinStep {
    /// Reads up to `limit` retired or new records, with their relatives. `None` if those are too many.
    pub fn read(
        connection: &Connection,
        position: Position,
        mut run: Run,
        limit: usize,
    ) -> Result<Option<Self>, ErrorKind> {
        let from = format!("retired LIMIT {limit}");
        let (retired, gone): (Vec<_>, Vec<_>) = select(connection, &key_fields(), &from, [])?
            .into_iter()
            .unzip();
        if !gone.is_empty() {
            // Rows of this very run may have had something from them.
            run.earlier = position.joined;
        }
        let (new, up_to) =
            next_records(connection, position.joined, run.horizon, limit - gone.len())?;
        let neighbourhood = Neighbourhood::find(&Indexes { connection, run }, new, &gone)?;
        Ok(neighbourhood.map(|neighbourhood| Self {
            neighbourhood,
            earlier: run.earlier,
            after: position.joined,
            up_to,
            retired,
        }))
    }

    /// Whether the step has every new record up to this `seq`.
    pub fn reaches(&self, seq: i64) -> bool {
        self.up_to >= seq
    }

    pub fn join(self) -> Changes {
        let mut outdated: Vec<_> = self.retired.iter().map(|&seq| seq as u64).collect();
        let rows = self.neighbourhood.rows(|seq, _| {
            let is_due = seq <= self.earlier || (seq > self.after && seq <= self.up_to);
            if !is_due {
                return None;
            }
            let serial = seq as u64;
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

/// Reads at most `limit` records between `after` and `horizon`. Also returns the `seq` up to which none was left out.
fn next_records(
    connection: &Connection,
    after: i64,
    horizon: i64,
    limit: usize,
) -> Result<(Vec<(i64, Record)>, i64), ErrorKind> {
    let sql = schema::select(
        &JOINED_FIELDS,
        "records WHERE seq > ? AND seq <= ? ORDER BY seq",
    );
    let mut statement = connection.prepare_cached(&sql)?;
    let mut budget = MemoryBudget::default();
    let mut records = Vec::new();
    for numbered in
        statement.query_and_then([after, horizon], |row| row::numbered(row, &JOINED_FIELDS))?
    {
        let (seq, record) = numbered?;
        if records.len() == limit || !budget.try_add(&record) {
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
    type Location = i64;

    fn holders(&self, keys: &[Key]) -> Result<Vec<Holders<i64>>, ErrorKind> {
        let mut all = Vec::with_capacity(keys.len());
        for same_kind in keys.chunk_by(|a, b| a.0 == b.0) {
            let mut statement = self
                .connection
                .prepare_cached(&holders_query(same_kind[0].0))?;
            for (_, id) in same_kind {
                let seqs = statement.query_map((id, self.run.horizon), |row| row.get(0))?;
                let mut locations: Vec<i64> = seqs.collect::<Result<_, _>>()?;
                let is_crowded = locations.len() > MAX_RECORDS_PER_KEY;
                if is_crowded {
                    let crowded_since = locations[MAX_RECORDS_PER_KEY];
                    if crowded_since <= self.run.earlier {
                        // The key was crowded before this run, so no stored row is joined on it.
                        locations.clear();
                    } else {
                        // The rows from before this run were joined on the key, and must be written anew.
                        locations.retain(|&seq| seq <= self.run.earlier);
                    }
                }
                all.push(Holders {
                    is_crowded,
                    locations,
                });
            }
        }
        Ok(all)
    }

    fn records(&self, locations: Vec<i64>) -> Result<Vec<(i64, Record)>, ErrorKind> {
        let from = "records WHERE seq IN (SELECT value FROM json_each(?))";
        select(
            self.connection,
            &JOINED_FIELDS,
            from,
            [serde_json::json!(locations).to_string()],
        )
    }
}

/// Returns the query for the first records that have a key of this kind. It asks for one over the
/// limit, to show crowding.
fn holders_query(kind: KeyKind) -> String {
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
