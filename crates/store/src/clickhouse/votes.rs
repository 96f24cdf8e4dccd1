//! The table `votes`. Votes are few, so they all go to the first shard.

use super::shards::Shards;
use super::sql;
use crate::engine::{MAX_VOTES, Votes};
use crate::error::Problem;

const DEFINITION: &str =
    "(id String, vote String, made DateTime DEFAULT now()) ENGINE = MergeTree ORDER BY id";

impl Votes for Shards {
    fn add(&self, id: &str, text: &str) -> Result<bool, Problem> {
        let table = created_table(self)?;
        let id = sql::text(id);
        if self.total(&format!("SELECT count() FROM {table} WHERE id = {id}"))? > 0 {
            return Ok(true);
        }
        if self.total(&format!("SELECT count() FROM {table}"))? >= MAX_VOTES {
            return Ok(false);
        }
        let text = sql::text(text);
        let insert = format!("INSERT INTO {table} (id, vote) VALUES ({id}, {text})");
        self.first(1).run(&insert)?;
        Ok(true)
    }

    fn all(&self) -> Result<Vec<String>, Problem> {
        let table = created_table(self)?;
        // An insert may have been repeated.
        let query = format!("SELECT argMin(vote, made) FROM {table} GROUP BY id");
        self.select(&query, |row, _| row.text())
    }
}

/// Another shard may once have been the first, so each has the table.
fn created_table(shards: &Shards) -> Result<String, Problem> {
    let table = shards.table("votes");
    shards.run(&format!("CREATE TABLE IF NOT EXISTS {table} {DEFINITION}"))?;
    Ok(table)
}
