//! The table `votes`. Votes are few, so they all go to the first shard.

use super::connection::Statement;
use super::shards::Shards;
use super::sql;
use super::tables::Table;
use crate::engine::MAX_VOTES;
use crate::error::ErrorKind;

/// Returns false if there is no room for another vote.
pub fn add(shards: &Shards, id: &str, text: &str) -> Result<bool, ErrorKind> {
    let table = shards.table(Table::Votes);
    let id = sql::text(id);
    if shards.total(&format!("SELECT count() FROM {table} WHERE id = {id}"))? > 0 {
        // The first attempt may have failed before the replicas had the vote.
        shards.await_copies(Table::Votes)?;
        return Ok(true);
    }
    if shards.total(&format!("SELECT count() FROM {table}"))? >= MAX_VOTES {
        return Ok(false);
    }
    let text = sql::text(text);
    let insert = format!("INSERT INTO {table} (id, vote) VALUES ({id}, {text})");
    shards.write(Table::Votes, [(0, Statement::new(insert))])?;
    Ok(true)
}

pub fn all(shards: &Shards) -> Result<Vec<String>, ErrorKind> {
    let table = shards.table(Table::Votes);
    // An insert may have been repeated.
    let query = format!("SELECT argMin(vote, made) FROM {table} GROUP BY id");
    shards.select(&query, |row, _| row.text())
}
