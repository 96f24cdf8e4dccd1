//! The table `votes`.

use super::database::Database;
use crate::engine::{MAX_VOTES, Votes};
use crate::error::ErrorKind;

const CREATE: &str = "CREATE TABLE IF NOT EXISTS votes (id TEXT PRIMARY KEY, vote TEXT NOT NULL)";

impl Votes for Database {
    fn add(&self, id: &str, text: &str) -> Result<bool, ErrorKind> {
        self.change_records(|connection| {
            connection.execute_batch(CREATE)?;
            let count = "SELECT count(*) FROM votes WHERE id != ?";
            let others: i64 = connection.query_row(count, [id], |row| row.get(0))?;
            if others as usize >= MAX_VOTES {
                return Ok(false);
            }
            connection.execute("INSERT OR IGNORE INTO votes VALUES (?, ?)", [id, text])?;
            Ok(true)
        })
    }

    fn all(&self) -> Result<Vec<String>, ErrorKind> {
        let connection = self.snapshot()?;
        if !connection.table_exists(None, "votes")? {
            return Ok(Vec::new());
        }
        let mut statement = connection.prepare("SELECT vote FROM votes")?;
        let texts = statement.query_map([], |row| row.get(0))?;
        Ok(texts.collect::<Result<_, _>>()?)
    }
}
