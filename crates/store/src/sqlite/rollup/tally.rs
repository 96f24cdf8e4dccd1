//! Changes to the rollups, before they are written.

use std::collections::BTreeMap;

use firstink_analysis::Request;
use firstink_analysis::rollup::{CUBE_COUNT, HOUR_MS, SPANS, facts};
use rusqlite::{Connection, OptionalExtension};
use rustc_hash::FxHashMap;

use super::parts::{self, Count, Shelf};
use crate::Problem;

#[derive(Default)]
pub struct Tally {
    /// Each with a number of this tally's own, and by how much its requests have changed.
    kinds: FxHashMap<(u8, String), (u32, i64)>,
    /// By cube, series and hour.
    counts: FxHashMap<(u8, u8, Option<i64>), Vec<Count>>,
    len: usize,
}

impl Tally {
    pub fn add(&mut self, request: &Request, count: i64) {
        for fact in facts(request) {
            for (cube, kind) in (0..).zip(fact.kinds) {
                let next = self.kinds.len() as u32;
                let (kind, requests) = self.kinds.entry((cube, kind)).or_insert((next, 0));
                *requests += count;
                for &(series, bin) in &fact.bins {
                    self.counts
                        .entry((cube, series, fact.hour))
                        .or_default()
                        .push((*kind, bin, count));
                }
                self.len += fact.bins.len();
            }
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn store(self, connection: &Connection) -> Result<(), Problem> {
        let ids = self.store_kinds(connection)?;
        let mut shelves = BTreeMap::<_, Vec<Count>>::new();
        for ((cube, series, hour), mut counts) in self.counts {
            counts
                .iter_mut()
                .for_each(|(kind, ..)| *kind = ids[*kind as usize]);
            parts::sum_up(&mut counts);
            let spans = hour.map_or(vec![(0, 0)], |hour| {
                SPANS.map(|hours| (hours, hour - hour % hours)).into()
            });
            for (hours, start) in spans {
                shelves
                    .entry(Shelf {
                        cube,
                        hours,
                        start,
                        series,
                    })
                    .or_default()
                    .extend(&counts);
            }
        }
        shelves
            .into_iter()
            .try_for_each(|(shelf, counts)| parts::add(connection, shelf, counts))?;
        // The counts of a span before every record add up to nothing, and would stay for ever.
        let sql = "DELETE FROM rollups WHERE cube = ?1 AND hours = ?2 AND start <= (SELECT min(start_ms) FROM records) / ?3 - ?2
            AND NOT EXISTS (SELECT 1 FROM retired)";
        for (cube, hours) in (0..CUBE_COUNT as u8).flat_map(|cube| SPANS.map(|hours| (cube, hours)))
        {
            connection.execute(sql, (cube, hours, HOUR_MS))?;
        }
        Ok(())
    }

    /// Returns the store's id for each of this tally's numbers. A kind without requests leaves no label behind.
    fn store_kinds(&self, connection: &Connection) -> Result<Vec<u32>, Problem> {
        let mut change = connection.prepare(
            "UPDATE kinds SET requests = requests + ?3 WHERE cube = ?1 AND labels = ?2 RETURNING id, requests",
        )?;
        let mut insert = connection.prepare(
            "INSERT INTO kinds (cube, labels, requests) VALUES (?, ?, ?) RETURNING id, requests",
        )?;
        let mut ids = vec![0; self.kinds.len()];
        for ((cube, labels), (number, requests)) in &self.kinds {
            let read = |row: &rusqlite::Row| <(u32, i64)>::try_from(row);
            let (id, left) = match change
                .query_row((cube, labels, requests), read)
                .optional()?
            {
                Some(known) => known,
                None => insert.query_row((cube, labels, requests), read)?,
            };
            ids[*number as usize] = id;
            if left == 0 {
                connection.execute("DELETE FROM kinds WHERE id = ?", [id])?;
            }
        }
        Ok(ids)
    }
}
