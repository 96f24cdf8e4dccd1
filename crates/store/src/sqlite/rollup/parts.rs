//! The table `rollups`. A span's counts lie in a few parts that add up. A new part swallows those
//! that are not much larger, so a change is cheap to write however large the span has grown.

use firstink_analysis::rollup::{Coverage, Spans};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::Problem;

/// A part of this many bytes is left as it is, since writing it again would hold up the writer.
const FULL: usize = 2 << 20;

/// A kind, a bin, and how many requests.
pub type Count = (u32, i16, i64);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shelf {
    pub cube: u8,
    pub hours: i64,
    pub start: i64,
    pub series: u8,
}

/// The counts of one kind. A part is a list of these, in the postcard format.
#[derive(Serialize, Deserialize)]
pub struct Run {
    pub kind: u32,
    /// Each bin is given by its distance from the one before, which mostly fits a byte.
    steps: Vec<(i16, i64)>,
}

impl Run {
    fn of(counts: &[Count]) -> Self {
        let steps = counts.iter().scan(0, |last, &(_, bin, count)| {
            Some((bin - std::mem::replace(last, bin), count))
        });
        Self {
            kind: counts[0].0,
            steps: steps.collect(),
        }
    }

    pub fn bins(&self) -> impl Iterator<Item = (i16, i64)> {
        self.steps.iter().scan(0_i16, |bin, &(step, count)| {
            *bin = bin.wrapping_add(step);
            Some((*bin, count))
        })
    }
}

/// Leaves one count for each kind and bin, and none of zero.
pub fn sum_up(counts: &mut Vec<Count>) {
    counts.sort_by_key(|&(kind, bin, _)| (kind, bin));
    counts.dedup_by(|next, kept| {
        let is_same = (next.0, next.1) == (kept.0, kept.1);
        kept.2 += if is_same { next.2 } else { 0 };
        is_same
    });
    counts.retain(|(.., count)| *count != 0);
}

pub fn add(
    connection: &Connection,
    Shelf {
        cube,
        hours,
        start,
        series,
    }: Shelf,
    mut counts: Vec<Count>,
) -> Result<(), Problem> {
    sum_up(&mut counts);
    let mut bytes = encode(&counts);
    let sql = "SELECT rowid, length(counts) FROM rollups WHERE (cube, hours, start, series) = (?, ?, ?, ?) ORDER BY 2";
    let mut others = connection.prepare_cached(sql)?;
    let others = others.query_map((cube, hours, start, series), |row| {
        <(i64, u32)>::try_from(row)
    })?;
    let mut size = bytes.len();
    for (id, length) in others.collect::<Result<Vec<_>, _>>()? {
        if counts.is_empty() || length as usize > FULL.min(2 * size + 256) {
            break;
        }
        let mut take =
            connection.prepare_cached("DELETE FROM rollups WHERE rowid = ? RETURNING counts")?;
        let runs = decode(&take.query_row([id], |row| row.get::<_, Vec<u8>>(0))?)?;
        counts.extend(
            runs.iter()
                .flat_map(|run| run.bins().map(|(bin, count)| (run.kind, bin, count))),
        );
        size += length as usize;
    }
    if size > bytes.len() {
        sum_up(&mut counts);
        bytes = encode(&counts);
    }
    if !counts.is_empty() {
        connection
            .prepare_cached("INSERT INTO rollups VALUES (?, ?, ?, ?, ?)")?
            .execute((cube, hours, start, series, bytes))?;
    }
    Ok(())
}

/// Hands over each part of these spans that a report needs, with its start and its series, from the earliest on.
pub fn each(
    connection: &Connection,
    coverage: &Coverage,
    spans: &Spans,
    mut visit: impl FnMut(i64, u8, Vec<Run>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let sql = "SELECT start, series, counts FROM rollups WHERE (cube, hours) = (?, ?) AND start >= ? AND start < ?
        AND series IN (SELECT value FROM json_each(?)) ORDER BY start";
    let (mut statement, series) = (
        connection.prepare_cached(sql)?,
        serde_json::json!(coverage.series).to_string(),
    );
    let mut rows = statement.query((
        coverage.cube as u8,
        spans.hours,
        spans.starts.start,
        spans.starts.end,
        series,
    ))?;
    while let Some(row) = rows.next()? {
        visit(
            row.get(0)?,
            row.get(1)?,
            decode(row.get_ref(2)?.as_blob().unwrap_or_default())?,
        )?;
    }
    Ok(())
}

fn encode(counts: &[Count]) -> Vec<u8> {
    let runs: Vec<_> = counts.chunk_by(|a, b| a.0 == b.0).map(Run::of).collect();
    postcard::to_allocvec(&runs).expect("numbers can be written to memory")
}

fn decode(bytes: &[u8]) -> Result<Vec<Run>, Problem> {
    postcard::from_bytes(bytes).map_err(|_| Problem::DamagedRollup)
}
