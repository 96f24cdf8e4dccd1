//! Deletes records, and joins anew what is left of their requests and turns.

use firstink_analysis::KeyKind;

use super::batch::Batch;
use super::expression::CLOCK_MARGIN_MS;
use super::joining::finish;
use super::lookup::by_ids;
use super::mutation::{drop_partitions, mutate};
use super::row::{Location, hash};
use super::shards::Shards;
use super::sql::{self, Interval, second_of};
use super::tables::Table;
use crate::error::ErrorKind;
use crate::joiner::{Holders, Lookup, key_fields};

pub fn ids(shards: &Shards, ids: &[&str]) -> Result<usize, ErrorKind> {
    let id_hashes: Vec<_> = ids.iter().map(|id| hash(id)).collect();
    let found = by_ids(shards, &id_hashes, &key_fields())?.records;
    if found.is_empty() {
        return Ok(0);
    }
    let deleted: Vec<_> = found.iter().map(|(location, _)| location.id_hash).collect();
    let condition = format!("id_hash IN {}", sql::set("UInt64", &deleted));

    // Their relatives may have labels from them. The joiner goes on from the nearest ones to all others.
    let keys = found.iter().flat_map(|(_, record)| KeyKind::all_of(record));
    let keys: Vec<_> = keys.map(|(kind, id)| (kind, id.to_owned())).collect();
    let holders = shards.holders(&keys)?;
    let was_crowded = holders.iter().any(|it| it.is_crowded);
    let mut batches = vec![announce(shards, holders, &deleted)?];
    mutate(shards, Table::Records, &condition)?;
    if was_crowded {
        // Without the deleted records a key may no longer be crowded, and then joins the others again.
        mutate(
            shards,
            Table::Keys,
            &format!("{condition} AND key_hash != id_hash"),
        )?;
        batches.push(announce(shards, shards.holders(&keys)?, &[])?);
    }
    // This leaves a void row for each, which also hides what a collector may be about to write.
    finish(shards, &batches)?;
    mutate(
        shards,
        Table::Joined,
        &format!("{condition} AND NOT is_void"),
    )?;
    mutate(shards, Table::Keys, &condition)?;
    Ok(found.len())
}

fn announce(
    shards: &Shards,
    holders: Vec<Holders<Location>>,
    more: &[u64],
) -> Result<Batch, ErrorKind> {
    let locations = holders.into_iter().flat_map(|it| it.locations);
    let mut id_hashes: Vec<_> = locations.map(|location| location.id_hash).collect();
    id_hashes.extend(more);
    id_hashes.sort_unstable();
    id_hashes.dedup();
    Batch::announce(shards, &id_hashes)
}

pub fn before(shards: &Shards, ms: f64) -> Result<usize, ErrorKind> {
    let period = Interval {
        since: None,
        until: Some(ms),
    };
    let records = shards.table(Table::Records);
    let old = format!(
        "SELECT count() FROM {records} FINAL WHERE {}",
        sql::starts_within(period)
    );
    let count = shards.total(&old)?;
    let to_rejoin = match count {
        0 => None,
        _ => Some(Batch::announce(
            shards,
            &affected_by_deletion_before(shards, ms)?,
        )?),
    };
    // Joined rows are deleted before their records. So if a deletion is cut short, the records show what is left to do.
    for table in [Table::Joined, Table::Records, Table::Keys] {
        drop_partitions(shards, table, second_of(Some(ms)))?;
    }
    let condition = format!(
        "{} AND ifNull({}, 0)",
        sql::near(period),
        sql::within("start_ms", period)
    );
    if shards.total(&format!("SELECT count() FROM {records} WHERE {condition}"))? > 0 {
        mutate(shards, Table::Joined, &condition)?;
        mutate(shards, Table::Records, &condition)?;
    }
    finish(shards, to_rejoin.as_slice())?;
    Ok(count)
}

/// Returns the id hashes of the records that stay, but whose rows may hold values from records that start before `ms`.
fn affected_by_deletion_before(shards: &Shards, ms: f64) -> Result<Vec<u64>, ErrorKind> {
    let soon_after = sql::near(Interval {
        since: Some(ms),
        until: Some(ms + CLOCK_MARGIN_MS),
    });
    let borrows_its_time = "start_s = 0 AND isNull(start_ms) AND isNotNull(`time`)";
    let joined = shards.table(Table::Joined);
    let sql = format!(
        "SELECT DISTINCT id_hash FROM {joined} WHERE ({soon_after}) OR ({borrows_its_time})"
    );
    shards.select(&sql, |row, _| row.u64())
}
