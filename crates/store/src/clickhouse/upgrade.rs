//! Brings a store of schema 1 to schema 2. Every step can be done again, and a shard's markers are raised
//! last, so an upgrade that is cut short is finished by the next process.

use super::batch::Batch;
use super::binary::Reader;
use super::connection::Statement;
use super::create::{create_tables, has_newer_settings};
use super::keys;
use super::read::{count, each_window};
use super::row::Location;
use super::shards::Shards;
use super::sql;
use super::tables::{NO_DEDUPLICATION, Table};
use crate::engine::Progress;
use crate::error::ErrorKind;

/// The columns of `joined` that only schema 1 has.
const DROPPED_COLUMNS: [&str; 4] = ["request_hash", "earliest_ms", "place", "no_content"];

/// Takes every step except the raising of the markers.
pub fn from_version_1(shards: &Shards, progress: &Progress) -> Result<(), ErrorKind> {
    create_tables(shards)?;
    stop_deduplication(shards)?;
    add_new_columns(shards)?;
    announce_all_records(shards, progress)
}

/// Gives each field its column. A store gets those of new fields in this way, with no new version.
pub fn add_new_columns(shards: &Shards) -> Result<(), ErrorKind> {
    for shard in 0..shards.count() {
        for table in [Table::Records, Table::Joined] {
            align_columns(shards, shard, table)?;
        }
    }
    Ok(())
}

/// ClickHouse 18 cannot change a table's settings. Its tables of schema 1 are not replicated, so they need no change.
fn stop_deduplication(shards: &Shards) -> Result<(), ErrorKind> {
    let connection = shards.connection();
    for shard in shards.iter() {
        if !has_newer_settings(connection, shard.server())? {
            continue;
        }
        for table in Table::ALL {
            let table = shards.table(table);
            let alter = format!("ALTER TABLE {table} MODIFY SETTING {NO_DEDUPLICATION}");
            connection.run(shard.server(), &alter)?;
        }
    }
    Ok(())
}

/// Neither adding nor dropping a column rewrites a row. ClickHouse 18 has no `IF NOT EXISTS` for
/// columns, so this asks which are there.
fn align_columns(shards: &Shards, shard: usize, table: Table) -> Result<(), ErrorKind> {
    let changes = column_changes(shards, shard, table)?;
    if changes.is_empty() {
        return Ok(());
    }
    let alter = format!("ALTER TABLE {} {}", shards.table(table), sql::list(changes));
    let result = shards.write(table, [(shard, Statement::new(alter))]);
    // An error does not matter if another process was quicker, and has made the same changes.
    if column_changes(shards, shard, table)?.is_empty() {
        return Ok(());
    }
    result
}

/// Returns the clauses of `ALTER TABLE` that a table still needs.
fn column_changes(shards: &Shards, shard: usize, table: Table) -> Result<Vec<String>, ErrorKind> {
    let query = format!(
        "SELECT name FROM system.columns WHERE database = '{}' AND table = '{}'",
        shards.database(),
        table.name()
    );
    let present = shards.select_each([(shard, query)], |row, _| row.text())?;
    let mut changes = Vec::new();
    for (name, kind) in table.columns() {
        if !present.contains(&name) {
            changes.push(format!("ADD COLUMN {} {kind}", sql::column(name)));
        }
    }
    for name in present {
        if DROPPED_COLUMNS.contains(&name.as_str()) {
            changes.push(format!("DROP COLUMN {}", sql::column(name)));
        }
    }
    Ok(changes)
}

/// Schema 1 joined by other rules, and did not put turns together. So each turn's id becomes a key,
/// and every record is announced as not yet joined. The joining then goes as for any new record.
fn announce_all_records(shards: &Shards, progress: &Progress) -> Result<(), ErrorKind> {
    let all = count(shards, None)?;
    let mut done = 0;
    each_window(shards, None, &mut |condition| {
        let sql = format!(
            "SELECT start_s, id_hash, turn_id FROM {} WHERE {condition}",
            shards.table(Table::Records)
        );
        let records = shards.select(&sql, |row, shard| {
            Ok((Location::read(row, shard)?, row.nullable(Reader::text)?))
        })?;
        let turns = records
            .iter()
            .filter_map(|(location, id)| Some((*location, keys::of_turn(id.as_deref()?))));
        keys::insert(shards, turns)?;
        let id_hashes: Vec<_> = records
            .iter()
            .map(|(location, _)| location.id_hash)
            .collect();
        Batch::announce_as_orphan(shards, &id_hashes)?;
        done += records.len();
        progress("upgrading the database", done.min(all), all);
        Ok(true)
    })
}
