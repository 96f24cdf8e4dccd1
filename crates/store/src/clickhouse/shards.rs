//! Statements to all shards, side by side. No shard knows of the others.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread::scope;
use std::time::Duration;

use bytes::Bytes;
use tokio_util::sync::CancellationToken;

use super::binary::Reader;
use super::connection::{Connection, Statement, read_rows};
use super::replicas::{ReplicaSet, Shard};
use super::tables::Table;
use crate::engine::IfMissing;
use crate::error::ErrorKind;

/// The shards during one operation.
#[derive(Clone)]
pub struct Shards {
    connection: Connection,
    shards: Arc<[Shard]>,
    /// How many shards the store has had, at one time or another.
    past_counts: Arc<[usize]>,
}

impl Shards {
    /// Chooses a replica of each shard.
    pub fn choose(
        connection: Connection,
        replica_sets: &[ReplicaSet],
        if_missing: IfMissing,
    ) -> Result<Self, ErrorKind> {
        let shards = scope(|scope| {
            let threads: Vec<_> = replica_sets
                .iter()
                .map(|replicas| scope.spawn(|| replicas.choose(&connection, if_missing)))
                .collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or(Err(ErrorKind::InvalidReply)))
                .collect::<Result<_, _>>()
        })?;
        Ok(Self {
            connection,
            shards,
            past_counts: [].into(),
        })
    }

    /// Sets how long each statement may take.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.connection.timeout = timeout;
        self
    }

    /// Sets the numbers of shards that the store has had, by which older rows were placed.
    pub fn with_past_counts(mut self, past_counts: &[usize]) -> Self {
        self.past_counts = past_counts.into();
        self
    }

    /// Has each statement stopped once `cancel` is cancelled.
    pub fn until(mut self, cancel: CancellationToken) -> Self {
        self.connection.cancel = cancel;
        self
    }

    /// Limits the size that the replies of all shards to one statement may have together.
    pub fn with_replies_up_to(mut self, max_reply_bytes: usize) -> Self {
        self.connection.max_reply_bytes = max_reply_bytes;
        self
    }

    /// The first `count` of them.
    pub fn first(&self, count: usize) -> Self {
        Self {
            shards: self.shards[..count].into(),
            ..self.clone()
        }
    }

    /// Where a new row with this hash goes.
    pub fn home_shard(&self, hash: u64) -> usize {
        home_shard(hash, self.count())
    }

    /// Whether such a row may ever have gone to this shard.
    pub fn may_have(&self, shard: usize, hash: u64) -> bool {
        self.past_counts
            .iter()
            .any(|&count| home_shard(hash, count) == shard)
    }

    pub fn count(&self) -> usize {
        self.shards.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Shard> {
        self.shards.iter()
    }

    /// For statements that must reach a certain replica.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// The host and port of the replica in use.
    pub fn server(&self, shard: usize) -> String {
        self.shards[shard].server().authority().to_string()
    }

    pub fn database(&self) -> &str {
        self.connection.database()
    }

    /// A table's name in SQL.
    pub fn table(&self, table: Table) -> String {
        format!("`{}`.`{}`", self.database(), table.name())
    }

    /// Runs a statement on every shard, and waits for no other replica.
    pub fn run(&self, sql: &str) -> Result<(), ErrorKind> {
        let statements = (0..self.count()).map(|shard| (shard, Statement::new(sql)));
        self.send(statements).map(drop)
    }

    /// Changes a table on some shards, and returns once their replicas have the change too.
    pub fn write(
        &self,
        table: Table,
        statements: impl IntoIterator<Item = (usize, Statement)>,
    ) -> Result<(), ErrorKind> {
        let replies = self.send(statements)?;
        let changed: BTreeSet<_> = replies.into_iter().map(|(shard, _)| shard).collect();
        for shard in changed {
            self.shards[shard].await_copies(&self.connection, table)?;
        }
        Ok(())
    }

    /// Waits until the replicas of every shard have what anybody has written to a table.
    pub fn await_copies(&self, table: Table) -> Result<(), ErrorKind> {
        self.iter()
            .try_for_each(|shard| shard.await_copies(&self.connection, table))
    }

    /// The rows of every shard. `read` takes one, and the number of its shard.
    pub fn select<T>(
        &self,
        sql: &str,
        read: impl FnMut(&mut Reader, usize) -> Result<T, ErrorKind>,
    ) -> Result<Vec<T>, ErrorKind> {
        self.select_each((0..self.count()).map(|shard| (shard, sql.into())), read)
    }

    /// Like [`Self::select`], with a query of its own for each of some shards.
    pub fn select_each<T>(
        &self,
        queries: impl IntoIterator<Item = (usize, String)>,
        mut read: impl FnMut(&mut Reader, usize) -> Result<T, ErrorKind>,
    ) -> Result<Vec<T>, ErrorKind> {
        let statements = queries
            .into_iter()
            .map(|(shard, sql)| (shard, Statement::select(&sql)));
        let mut rows = Vec::new();
        for (shard, reply) in self.send(statements)? {
            rows.append(&mut read_rows(&reply, |row| read(row, shard))?);
        }
        Ok(rows)
    }

    /// The sum of what a query for one count gives on each shard.
    pub fn total(&self, sql: &str) -> Result<usize, ErrorKind> {
        let counts = self.select(sql, |row, _| row.u64())?;
        Ok(counts.into_iter().sum::<u64>() as usize)
    }

    /// Waits for all replies, also if one is an error.
    fn send(
        &self,
        statements: impl IntoIterator<Item = (usize, Statement)>,
    ) -> Result<Vec<(usize, Bytes)>, ErrorKind> {
        let mut pending = Vec::new();
        for (shard, statement) in statements {
            let server = self.shards[shard].server();
            pending.push((shard, self.connection.start(server, statement)));
        }
        let replies: Vec<_> = pending
            .into_iter()
            .map(|(shard, reply)| Ok((shard, reply.wait()?)))
            .collect();
        replies.into_iter().collect()
    }
}

/// Picks a shard by rendezvous hashing, so that a new shard takes its share and moves nothing else. Rows lie where
/// this says, so it must not change.
fn home_shard(hash: u64, count: usize) -> usize {
    let score = |shard: &usize| {
        let mixed = (hash ^ (*shard as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
            .wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mixed ^ (mixed >> 32)).wrapping_mul(0x94d0_49bb_1331_11eb)
    };
    (0..count).max_by_key(score).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::home_shard;
    use crate::clickhouse::row::hash;

    #[test]
    fn shards_get_even_shares_and_a_new_one_only_takes() {
        let hashes: Vec<_> = (0..10_000)
            .map(|number| hash(&number.to_string()))
            .collect();
        assert!(
            hashes
                .iter()
                .all(|&hash| [home_shard(hash, 4), 4].contains(&home_shard(hash, 5)))
        );
        let shares = [0, 1, 2, 3, 4].map(|shard| {
            hashes
                .iter()
                .filter(|&&hash| home_shard(hash, 5) == shard)
                .count()
        });
        assert_eq!(
            shares,
            [2032, 1925, 1957, 2054, 2032],
            "stored rows would no longer be found"
        );
    }
}
