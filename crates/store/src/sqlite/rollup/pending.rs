//! What has happened to the records since the rollups were last written.

use firstink_analysis::{Request, rollup};
use firstink_core::{Field, Record};
use rusqlite::Connection;
use rustc_hash::FxHashSet;

use crate::Problem;
use crate::engine::fields;
use crate::sqlite::related::circle;
use crate::sqlite::sweep::AT_ONCE;
use crate::sqlite::{row, schema};

pub struct Pending {
    /// The steps so far have dealt with the records up to this `seq`.
    pub rolled: i64,
    pub last: i64,
    /// How often the rollups had been written.
    version: i64,
    /// Those that the steps have dealt with, once they have begun.
    retired: Option<FxHashSet<i64>>,
    has_moved: bool,
    fields: Vec<Field>,
}

impl Pending {
    /// All steps must be in the same transaction as this.
    pub fn of(connection: &Connection) -> Result<Self, Problem> {
        let sql = "SELECT rolled, version, ifnull((SELECT max(seq) FROM records), 0) FROM progress";
        let (rolled, version, last) = connection.query_row(sql, [], |row| row.try_into())?;
        Ok(Self {
            rolled,
            last,
            version,
            retired: None,
            has_moved: false,
            fields: fields(rollup::reads),
        })
    }

    /// Hands over some requests that go, with -1, and that come, with 1. Says whether there were any records left.
    pub fn step(
        &mut self,
        connection: &Connection,
        mut count: impl FnMut(&Request, i64),
    ) -> Result<bool, Problem> {
        let (before, is_first) = (self.rolled, self.retired.is_none());
        let mut retired = if is_first {
            self.select(connection, "retired", "")?
        } else {
            Vec::new()
        };
        let new = self.select(
            connection,
            "records",
            &format!("WHERE seq > {before} ORDER BY seq LIMIT {AT_ONCE}"),
        )?;
        let gone: FxHashSet<_> = retired.iter().map(|(seq, _)| *seq).collect();
        let has_work = !new.is_empty() || !gone.is_empty();
        self.rolled = new.last().map_or(before, |(seq, _)| *seq);
        // One that came and went since then was never counted.
        retired.retain(|(seq, _)| *seq <= before);
        if has_work {
            retired.extend(new);
            let circle = circle(connection, &self.fields, retired, before)?;
            circle
                .join(|&seq| seq <= before)
                .iter()
                .for_each(|request| count(request, -1));
            circle
                .join(|seq| !gone.contains(seq))
                .iter()
                .for_each(|request| count(request, 1));
        }
        self.retired.get_or_insert(gone);
        self.has_moved |= has_work;
        Ok(has_work)
    }

    pub fn has_moved(&self) -> bool {
        self.has_moved
    }

    /// Notes the steps as done, unless somebody else has written rollups meanwhile.
    pub fn settle(&self, connection: &Connection) -> Result<bool, Problem> {
        let sql = "UPDATE progress SET rolled = ?, version = version + 1 WHERE version = ?";
        if connection.execute(sql, [self.rolled, self.version])? == 0 {
            return Ok(false);
        }
        let mut delete = connection.prepare("DELETE FROM retired WHERE seq = ?")?;
        self.retired
            .iter()
            .flatten()
            .try_for_each(|seq| delete.execute([seq]).map(drop))?;
        Ok(true)
    }

    fn select(
        &self,
        connection: &Connection,
        table: &str,
        rest: &str,
    ) -> Result<Vec<(i64, Record)>, Problem> {
        let mut statement = connection.prepare(&schema::select(&self.fields, table, rest))?;
        statement
            .query_and_then([], |row| row::numbered(row, &self.fields))?
            .collect()
    }
}
