//! Records by when they start. They are fetched a window at a time, so that no shard has to sort them all.

use std::collections::BTreeMap;

use firstink_core::{Field, Record};

use super::binary::Reader;
use super::row;
use super::shards::Shards;
use super::sql;
use crate::Problem;
use crate::engine::{Bulk, Period};

/// About this many records are fetched at once.
const WINDOW: u64 = 50_000;

/// Records are counted for spans of this many seconds first, and for single ones only where a span has too many.
const SPAN_S: u32 = 1024;

pub fn scan(
    shards: &Shards,
    since_ms: Option<f64>,
    bulk: &Bulk,
    visit: &mut dyn FnMut(Record) -> bool,
) -> Result<(), Problem> {
    let (all, mut done) = (count(shards, [since_ms, None])?, 0);
    let mut take = |records: Vec<Record>| {
        done += records.len();
        bulk.tell(done, all);
        records.into_iter().all(&mut *visit)
    };
    let walk = Walk {
        shards,
        fields: Field::ALL,
        is_backwards: false,
    };
    walk.through(&sql::starts_within([since_ms, None]), SPAN_S, &mut take)
        .map(drop)
}

pub fn latest(
    shards: &Shards,
    period: Period,
    fields: &[Field],
    most: usize,
) -> Result<Vec<Record>, Problem> {
    let mut all = Vec::new();
    Walk {
        shards,
        fields,
        is_backwards: true,
    }
    .through(&sql::starts_within(period), SPAN_S, &mut |records| {
        all.extend(records.into_iter().rev().take(most - all.len()));
        all.len() < most
    })?;
    all.reverse();
    Ok(all)
}

/// With the copies that ClickHouse has yet to merge.
pub fn count(shards: &Shards, period: Period) -> Result<usize, Problem> {
    shards.total(&format!(
        "SELECT count() FROM {} WHERE {}",
        shards.table("records"),
        sql::starts_within(period)
    ))
}

struct Walk<'a> {
    shards: &'a Shards,
    fields: &'a [Field],
    is_backwards: bool,
}

impl Walk<'_> {
    /// Hands over windows of the records that pass `test`, each oldest first, while `take` returns true. Says whether it always did.
    fn through(
        &self,
        test: &str,
        span_s: u32,
        take: &mut dyn FnMut(Vec<Record>) -> bool,
    ) -> Result<bool, Problem> {
        let mut windows = self.windows(test, span_s)?;
        if self.is_backwards {
            windows.reverse();
        }
        for (first, last, count) in windows {
            let test = format!("{test} AND start_s >= {first} AND start_s <= {last}");
            if count > WINDOW && span_s > 1 {
                if !self.through(&test, 1, take)? {
                    return Ok(false);
                }
                continue;
            }
            // One second can hold any number, as that of the records without a time does.
            let width = u64::MAX / count.div_ceil(WINDOW);
            for least in (0..count.div_ceil(WINDOW)).map(|part| part * width.saturating_add(1)) {
                let most = least.saturating_add(width);
                if !take(self.fetch(&format!(
                    "{test} AND id_hash >= {least} AND id_hash <= {most}"
                ))?) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The first and the last second of each, and its count. Only a single span makes one that is too large.
    fn windows(&self, test: &str, span_s: u32) -> Result<Vec<(u32, u32, u64)>, Problem> {
        let (records, span) = (
            self.shards.table("records"),
            format!("toUInt32(intDiv(start_s, {span_s}))"),
        );
        let (mut counts, mut windows) = (BTreeMap::<_, u64>::new(), Vec::<(u32, u32, u64)>::new());
        let sql = format!("SELECT {span}, count() FROM {records} WHERE {test} GROUP BY {span}");
        for (span, count) in self
            .shards
            .select(&sql, |row, _| Ok((row.u32()?, row.u64()?)))?
        {
            *counts.entry(span * span_s).or_default() += count;
        }
        for (first, count) in counts {
            match windows
                .last_mut()
                .filter(|window| window.2 + count <= WINDOW)
            {
                Some(window) => *window = (window.0, first + (span_s - 1), window.2 + count),
                None => windows.push((first, first + (span_s - 1), count)),
            }
        }
        Ok(windows)
    }

    fn fetch(&self, test: &str) -> Result<Vec<Record>, Problem> {
        let (columns, records) = (sql::columns(self.fields), self.shards.table("records"));
        let sql = format!("SELECT start_ms, version, {columns} FROM {records} FINAL WHERE {test}");
        let read = |row: &mut Reader, _| {
            Ok((
                row.maybe(Reader::f64)?,
                row.u64()?,
                row::read(row, self.fields)?,
            ))
        };
        let mut rows = self.shards.select(&sql, read)?;
        // The earlier of two has the higher version.
        rows.sort_unstable_by_key(|(start_ms, version, _)| {
            (start_ms.map(f64::to_bits), !version << 2)
        });
        Ok(rows.into_iter().map(|(.., record)| record).collect())
    }
}
