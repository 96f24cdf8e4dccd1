//! Waits until a replica has everything that was written before the wait began.

use std::collections::HashSet;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::replica::Replica;
use super::status::{TableStatus, Task};
use crate::clickhouse::connection::Connection;
use crate::clickhouse::tables::Table;
use crate::error::ErrorKind;

const POLL_EVERY: Duration = Duration::from_millis(10);
const TIMEOUT: Duration = Duration::from_secs(20);

pub enum Outcome {
    CaughtUp,
    /// The replica does not answer or is far behind, for this reason.
    Unfit(String),
}

pub struct CatchUp<'a> {
    pub connection: &'a Connection,
    pub replica: &'a Replica,
    pub tables: &'a [Table],
    /// The tables of the shard's replicas that answer.
    pub peers: &'a [TableStatus],
    /// The replicas that it may have to fetch from.
    pub sources: Vec<&'a Replica>,
}

impl CatchUp<'_> {
    /// `first` is the replica's status at the start. Fails if the replica runs but does not get its parts.
    pub fn wait(&self, first: &[TableStatus]) -> Result<Outcome, ErrorKind> {
        let deadline = Instant::now() + TIMEOUT;
        let mut latest = first.to_vec();
        // Tasks keep coming, so only those count that are open once the log has been copied.
        let mut awaited: Option<HashSet<(String, String)>> = None;
        loop {
            if let Some(reason) = why_unfit(&latest, self.tables, self.peers) {
                return Ok(Outcome::Unfit(reason));
            }
            let mut open = self.open_tasks(&latest);
            if awaited.is_none() && has_copied_log(&latest, first) {
                awaited = Some(open.iter().map(|(key, _)| key.clone()).collect());
            }
            if let Some(awaited) = &awaited {
                open.retain(|(key, _)| awaited.contains(key));
                if open.is_empty() {
                    return Ok(Outcome::CaughtUp);
                }
            }
            let fetch_error = open.iter().find_map(|(_, task)| task.error.clone());
            if fetch_error.is_some() {
                self.check_sources_answer()?;
            }
            if Instant::now() > deadline {
                return Err(self.timed_out(fetch_error));
            }
            sleep(POLL_EVERY);
            latest = match self.replica.status(self.connection, self.tables) {
                Ok(status) => status,
                Err(problem) => return Ok(Outcome::Unfit(problem.to_string())),
            };
        }
    }

    /// Each with its table and its node.
    fn open_tasks<'a>(&'a self, statuses: &'a [TableStatus]) -> Vec<((String, String), &'a Task)> {
        let mut open = Vec::new();
        for status in statuses {
            for task in status.awaited_tasks(self.peers) {
                open.push(((status.table.clone(), task.node.clone()), task));
            }
        }
        open
    }

    /// There is no point in waiting for a part whose source has just died.
    fn check_sources_answer(&self) -> Result<(), ErrorKind> {
        for source in &self.sources {
            self.connection.run(&source.server, "SELECT 1")?;
        }
        Ok(())
    }

    fn timed_out(&self, fetch_error: Option<String>) -> ErrorKind {
        let detail = fetch_error.unwrap_or_else(|| "see its system.replication_queue".into());
        ErrorKind::Shards(format!(
            "the replica {} has not fetched the latest rows within {} s: {detail}",
            self.replica.name(),
            TIMEOUT.as_secs()
        ))
    }
}

/// Why a replica can be neither read nor waited for, if that is so.
pub fn why_unfit(
    statuses: &[TableStatus],
    tables: &[Table],
    peers: &[TableStatus],
) -> Option<String> {
    if statuses.len() < tables.len() {
        return Some("it lacks the store's replicated tables".into());
    }
    statuses.iter().find_map(|status| status.why_behind(peers))
}

fn has_copied_log(latest: &[TableStatus], first: &[TableStatus]) -> bool {
    first.iter().all(|first| {
        let mut same_table = latest.iter().filter(|it| it.table == first.table);
        same_table.any(|latest| latest.log_pointer >= first.log_length)
    })
}
