//! Records by when they start. They are fetched a window at a time, so that no shard has to sort them all.

use std::collections::BTreeMap;

use firstink_core::{Field, Record};

use super::binary::Reader;
use super::row;
use super::shards::Shards;
use super::sql;
use super::tables::Table;
use crate::engine::Progress;
use crate::error::Problem;

/// About this many records are fetched at once.
const WINDOW: u64 = 50_000;

/// Records are counted for spans of this many seconds first, and for single ones only where a span has too many.
const SPAN_S: u32 = 1024;

/// Takes the condition that a window's records meet, and says whether to go on.
pub type Visit<'a> = dyn FnMut(&str) -> Result<bool, Problem> + 'a;

struct Window {
    first_s: u32,
    last_s: u32,
    count: u64,
}

pub fn scan(
    shards: &Shards,
    since_ms: Option<f64>,
    progress: &Progress,
    visit: &mut dyn FnMut(Record) -> bool,
) -> Result<(), Problem> {
    let all = count(shards, since_ms)?;
    let mut done = 0;
    each_window(shards, since_ms, &mut |test| {
        let records = fetch(shards, test)?;
        done += records.len();
        progress("reading records", done.min(all), all);
        Ok(records.into_iter().all(&mut *visit))
    })?;
    progress("reading records", all, all);
    Ok(())
}

/// With the copies that ClickHouse has yet to merge.
pub fn count(shards: &Shards, since_ms: Option<f64>) -> Result<usize, Problem> {
    let test = sql::starts_within([since_ms, None]);
    shards.total(&format!(
        "SELECT count() FROM {} WHERE {test}",
        shards.table(Table::Records)
    ))
}

/// From the oldest window on.
pub fn each_window(
    shards: &Shards,
    since_ms: Option<f64>,
    visit: &mut Visit,
) -> Result<(), Problem> {
    walk(shards, &sql::starts_within([since_ms, None]), SPAN_S, visit).map(drop)
}

/// Through the records that pass `test`. Says whether `visit` has always wanted to go on.
fn walk(shards: &Shards, test: &str, span_s: u32, visit: &mut Visit) -> Result<bool, Problem> {
    for Window {
        first_s,
        last_s,
        count,
    } in windows(shards, test, span_s)?
    {
        let test = format!("{test} AND start_s >= {first_s} AND start_s <= {last_s}");
        if count > WINDOW && span_s > 1 {
            if !walk(shards, &test, 1, visit)? {
                return Ok(false);
            }
            continue;
        }
        // One second can hold any number, as that of the records without a time does.
        let parts = count.div_ceil(WINDOW);
        let width = u64::MAX / parts;
        for least in (0..parts).map(|part| part * width.saturating_add(1)) {
            let most = least.saturating_add(width);
            if !visit(&format!(
                "{test} AND id_hash >= {least} AND id_hash <= {most}"
            ))? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Only a single span makes one that is too large.
fn windows(shards: &Shards, test: &str, span_s: u32) -> Result<Vec<Window>, Problem> {
    let span = format!("toUInt32(intDiv(start_s, {span_s}))");
    let records = shards.table(Table::Records);
    let sql = format!("SELECT {span}, count() FROM {records} WHERE {test} GROUP BY {span}");
    let mut counts = BTreeMap::<_, u64>::new();
    for (span, count) in shards.select(&sql, |row, _| Ok((row.u32()?, row.u64()?)))? {
        *counts.entry(span * span_s).or_default() += count;
    }
    let mut windows = Vec::<Window>::new();
    for (first_s, count) in counts {
        let last_s = first_s + (span_s - 1);
        match windows.last_mut().filter(|it| it.count + count <= WINDOW) {
            Some(window) => {
                window.last_s = last_s;
                window.count += count;
            }
            None => windows.push(Window {
                first_s,
                last_s,
                count,
            }),
        }
    }
    Ok(windows)
}

/// Oldest first.
fn fetch(shards: &Shards, test: &str) -> Result<Vec<Record>, Problem> {
    let columns = sql::columns(Field::ALL);
    let records = shards.table(Table::Records);
    let sql = format!("SELECT start_ms, version, {columns} FROM {records} FINAL WHERE {test}");
    let read = |row: &mut Reader, _| {
        Ok((
            row.maybe(Reader::f64)?,
            row.u64()?,
            row::read(row, Field::ALL)?,
        ))
    };
    let mut rows = shards.select(&sql, read)?;
    // The earlier of two has the higher version.
    rows.sort_unstable_by_key(|(start_ms, version, _)| (start_ms.map(f64::to_bits), !version << 2));
    Ok(rows.into_iter().map(|(.., record)| record).collect())
}
