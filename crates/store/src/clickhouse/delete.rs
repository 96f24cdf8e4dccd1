//! Deletes records, and joins anew what is left of their requests.

use firstink_analysis::JOIN_KEYS;

use super::batch::Batch;
use super::joining::finish;
use super::lookup::{by_ids, circle};
use super::mutation::{drop_partitions, mutate};
use super::row::{hash, second_of};
use super::schema::Table;
use super::shards::Shards;
use super::sql;
use crate::Problem;
use crate::engine::{Bulk, CLOCK_MARGIN_MS};

pub fn ids(shards: &Shards, ids: &[&str], bulk: &Bulk) -> Result<usize, Problem> {
    let found = by_ids(
        shards,
        &ids.iter().map(|id| hash(id)).collect::<Vec<_>>(),
        JOIN_KEYS,
    )?
    .records;
    if found.is_empty() {
        return Ok(0);
    }
    let (count, test) = (
        found.len(),
        format!(
            "id_hash IN {}",
            sql::set("UInt64", found.iter().map(|it| it.0.id_hash))
        ),
    );
    // Their relatives may have labels from them.
    let touched = circle(shards, found, JOIN_KEYS)?
        .records
        .into_iter()
        .map(|(spot, _)| spot.id_hash);
    let batch = Batch::announce(shards, touched.collect())?;
    mutate(shards, Table::Records, &test)?;
    // This leaves a void row for each, which also hides what a collector may be about to write.
    finish(shards, &[batch], bulk)?;
    mutate(shards, Table::Joined, &format!("{test} AND NOT is_void"))?;
    mutate(shards, Table::Keys, &test)?;
    Ok(count)
}

pub fn before(shards: &Shards, ms: f64, bulk: &Bulk) -> Result<usize, Problem> {
    let (period, end_s) = ([None, Some(ms)], second_of(Some(ms)));
    let (records, joined) = (shards.table("records"), shards.table("joined"));
    let count = shards.total(&format!(
        "SELECT count() FROM {records} FINAL WHERE {}",
        sql::starts_within(period)
    ))?;
    // The records go after their joined rows, and so show what a deletion that was cut short has left.
    for table in [Table::Joined, Table::Records, Table::Keys] {
        drop_partitions(shards, table, end_s)?;
    }
    let test = format!(
        "{} AND ifNull({}, 0)",
        sql::near(period),
        sql::within("start_ms", period)
    );
    if shards.total(&format!("SELECT count() FROM {records} WHERE {test}"))? > 0 {
        [Table::Joined, Table::Records]
            .into_iter()
            .try_for_each(|table| mutate(shards, table, &test))?;
    }
    // What is left of a request must not keep the labels of what has gone.
    let near = sql::near([None, Some(ms + CLOCK_MARGIN_MS)]);
    let sql = format!(
        "SELECT id_hash FROM {joined} FINAL WHERE {near} AND {}",
        sql::within("earliest_ms", period)
    );
    let torn = shards.select(&sql, |row, _| row.u64())?;
    if !torn.is_empty() {
        finish(shards, &[Batch::announce(shards, torn)?], bulk)?;
    }
    Ok(count)
}
