//! Records by when they start. They are fetched a window at a time, so that no shard has to sort them all.

use std::collections::BTreeMap;

use firstink_core::{Field, Record};

use super::binary::Reader;
use super::row;
use super::shards::Shards;
use super::sql::{self, Interval};
use super::tables::Table;
use crate::engine::Progress;
use crate::error::ErrorKind;

/// About this many records are fetched at once.
const WINDOW_RECORDS: u64 = 50_000;

/// Records are counted for spans of this many seconds first, and for single ones only where a span has too many.
const SPAN_S: u32 = 1024;

/// Takes the condition that a window's records meet, and says whether to go on.
pub type Visit<'a> = dyn FnMut(&str) -> Result<bool, ErrorKind> + 'a;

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
) -> Result<(), ErrorKind> {
    let all = count(shards, since_ms)?;
    let mut done = 0;
    each_window(shards, since_ms, &mut |condition| {
        let records = fetch(shards, condition)?;
        done += records.len();
        progress("reading records", done.min(all), all);
        Ok(records.into_iter().all(&mut *visit))
    })?;
    progress("reading records", all, all);
    Ok(())
}

/// Counts the records, including the copies that ClickHouse has yet to merge.
pub fn count(shards: &Shards, since_ms: Option<f64>) -> Result<usize, ErrorKind> {
    let condition = sql::starts_within(Interval::since(since_ms));
    shards.total(&format!(
        "SELECT count() FROM {} WHERE {condition}",
        shards.table(Table::Records)
    ))
}

/// Visits each window, the oldest first.
pub fn each_window(
    shards: &Shards,
    since_ms: Option<f64>,
    visit: &mut Visit,
) -> Result<(), ErrorKind> {
    walk(
        shards,
        &sql::starts_within(Interval::since(since_ms)),
        SPAN_S,
        visit,
    )
    .map(drop)
}

/// Visits the windows of the records that meet `condition`. Returns false if `visit` has asked to stop.
fn walk(
    shards: &Shards,
    condition: &str,
    span_s: u32,
    visit: &mut Visit,
) -> Result<bool, ErrorKind> {
    for window in windows(shards, condition, span_s)? {
        let Window {
            first_s,
            last_s,
            count,
        } = window;
        let condition = format!("{condition} AND start_s >= {first_s} AND start_s <= {last_s}");
        if count > WINDOW_RECORDS && span_s > 1 {
            if !walk(shards, &condition, 1, visit)? {
                return Ok(false);
            }
            continue;
        }
        // One second can hold any number of records: all those without a time lie at 0. So it is split by hash.
        let parts = count.div_ceil(WINDOW_RECORDS);
        let width = u64::MAX / parts;
        for first_hash in (0..parts).map(|part| part * width.saturating_add(1)) {
            let last_hash = first_hash.saturating_add(width);
            if !visit(&format!(
                "{condition} AND id_hash >= {first_hash} AND id_hash <= {last_hash}"
            ))? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Merges neighbouring spans into windows. A window is over the limit only if it is a single span.
fn windows(shards: &Shards, condition: &str, span_s: u32) -> Result<Vec<Window>, ErrorKind> {
    let span = format!("toUInt32(intDiv(start_s, {span_s}))");
    let records = shards.table(Table::Records);
    let sql = format!("SELECT {span}, count() FROM {records} WHERE {condition} GROUP BY {span}");
    let mut counts = BTreeMap::<_, u64>::new();
    for (span, count) in shards.select(&sql, |row, _| Ok((row.u32()?, row.u64()?)))? {
        *counts.entry(span * span_s).or_default() += count;
    }
    let mut windows = Vec::<Window>::new();
    for (first_s, count) in counts {
        let last_s = first_s + (span_s - 1);
        match windows
            .last_mut()
            .filter(|it| it.count + count <= WINDOW_RECORDS)
        {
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

/// Returns the records that meet `condition`, the oldest first.
fn fetch(shards: &Shards, condition: &str) -> Result<Vec<Record>, ErrorKind> {
    let columns = sql::columns(Field::ALL);
    let records = shards.table(Table::Records);
    let sql = format!("SELECT start_ms, version, {columns} FROM {records} FINAL WHERE {condition}");
    let read = |row: &mut Reader, _| {
        Ok((
            row.nullable(Reader::f64)?,
            row.u64()?,
            row::read(row, Field::ALL)?,
        ))
    };
    let mut rows = shards.select(&sql, read)?;
    // Among records with the same start, the one that was stored first has the higher version, so the version is
    // inverted. The shift drops its two top bits, which say nothing about the time.
    rows.sort_unstable_by_key(|(start_ms, version, _)| (start_ms.map(f64::to_bits), !version << 2));
    Ok(rows.into_iter().map(|(.., record)| record).collect())
}
