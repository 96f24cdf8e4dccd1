//! Deletes records, and joins anew what is left of their requests and turns.

use firstink_analysis::KeyKind;
use firstink_core::Field;

use super::batch::Batch;
use super::expression::CLOCK_MARGIN_MS;
use super::joining::finish;
use super::lookup::by_ids;
use super::mutation::{drop_partitions, mutate};
use super::row::{Spot, hash};
use super::shards::Shards;
use super::sql::{self, second_of};
use super::tables::Table;
use crate::error::Problem;
use crate::joiner::{Holders, Lookup};

pub fn ids(shards: &Shards, ids: &[&str]) -> Result<usize, Problem> {
    let id_hashes: Vec<_> = ids.iter().map(|id| hash(id)).collect();
    let key_fields: Vec<Field> = KeyKind::ALL
        .iter()
        .flat_map(|it| it.fields())
        .copied()
        .collect();
    let found = by_ids(shards, &id_hashes, &key_fields)?.records;
    if found.is_empty() {
        return Ok(0);
    }
    let deleted: Vec<_> = found.iter().map(|(spot, _)| spot.id_hash).collect();
    let test = format!("id_hash IN {}", sql::set("UInt64", &deleted));

    // Their relatives may have labels from them. The joiner goes on from the nearest ones to all others.
    let keys = found.iter().flat_map(|(_, record)| KeyKind::all_of(record));
    let keys: Vec<_> = keys.map(|(kind, id)| (kind, id.to_owned())).collect();
    let holders = shards.holders(&keys)?;
    let was_crowded = holders.iter().any(|it| it.is_crowded);
    let mut batches = vec![announce(shards, holders, &deleted)?];
    mutate(shards, Table::Records, &test)?;
    if was_crowded {
        // Without the deleted records a key may no longer be crowded, and then joins the others again.
        mutate(
            shards,
            Table::Keys,
            &format!("{test} AND key_hash != id_hash"),
        )?;
        batches.push(announce(shards, shards.holders(&keys)?, &[])?);
    }
    // This leaves a void row for each, which also hides what a collector may be about to write.
    finish(shards, &batches)?;
    mutate(shards, Table::Joined, &format!("{test} AND NOT is_void"))?;
    mutate(shards, Table::Keys, &test)?;
    Ok(found.len())
}

fn announce(shards: &Shards, holders: Vec<Holders<Spot>>, more: &[u64]) -> Result<Batch, Problem> {
    let spots = holders.into_iter().flat_map(|it| it.places);
    let mut id_hashes: Vec<_> = spots.map(|spot| spot.id_hash).collect();
    id_hashes.extend(more);
    id_hashes.sort_unstable();
    id_hashes.dedup();
    Batch::announce(shards, &id_hashes)
}

pub fn before(shards: &Shards, ms: f64) -> Result<usize, Problem> {
    let period = [None, Some(ms)];
    let records = shards.table(Table::Records);
    let old = format!(
        "SELECT count() FROM {records} FINAL WHERE {}",
        sql::starts_within(period)
    );
    let count = shards.total(&old)?;
    let torn = match count {
        0 => None,
        _ => Some(Batch::announce(shards, &may_be_torn(shards, ms)?)?),
    };
    // The records go after their joined rows, and so show what a deletion that was cut short has left.
    for table in [Table::Joined, Table::Records, Table::Keys] {
        drop_partitions(shards, table, second_of(Some(ms)))?;
    }
    let test = format!(
        "{} AND ifNull({}, 0)",
        sql::near(period),
        sql::within("start_ms", period)
    );
    if shards.total(&format!("SELECT count() FROM {records} WHERE {test}"))? > 0 {
        mutate(shards, Table::Joined, &test)?;
        mutate(shards, Table::Records, &test)?;
    }
    finish(shards, torn.as_slice())?;
    Ok(count)
}

/// The records that stay, and whose rows may have something of those that start before `ms`.
fn may_be_torn(shards: &Shards, ms: f64) -> Result<Vec<u64>, Problem> {
    let soon_after = sql::near([Some(ms), Some(ms + CLOCK_MARGIN_MS)]);
    let borrows_its_time = "start_s = 0 AND isNull(start_ms) AND isNotNull(`time`)";
    let joined = shards.table(Table::Joined);
    let sql = format!(
        "SELECT DISTINCT id_hash FROM {joined} WHERE ({soon_after}) OR ({borrows_its_time})"
    );
    shards.select(&sql, |row, _| row.u64())
}
