//! The table `batches`. ClickHouse has no transactions, so records are announced here before they are
//! written or deleted, and marked as done once they are joined. Whoever finds a batch can finish it.

use firstink_net::random_id;

use super::binary::{Reader, Writer};
use super::connection::Statement;
use super::mutation::is_mutating;
use super::row::{self, Location, hash};
use super::shards::Shards;
use super::tables::Table;
use crate::error::ErrorKind;

/// After this long, whoever announced a batch is taken to have died.
const ORPHANED_AFTER_S: u32 = 120;

// The table collapses a row with the first sign and one with the second.
const SIGN_ANNOUNCED: i8 = 1;
const SIGN_DONE: i8 = -1;

/// Which of the open batches are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    All,
    /// Only those whose process is taken to have died.
    Orphans,
}

#[derive(Clone)]
pub struct Batch {
    shard: usize,
    id: u64,
    /// How many records the batch has.
    pub size: usize,
    /// Whether all writing for the batch has ended, so that it can be marked as done.
    pub is_written: bool,
}

impl Batch {
    pub fn announce(shards: &Shards, id_hashes: &[u64]) -> Result<Self, ErrorKind> {
        let batch = Self::new(shards, id_hashes.len());
        row::insert(
            shards,
            Table::Batches,
            [batch.row(SIGN_ANNOUNCED, id_hashes)],
        )?;
        Ok(batch)
    }

    /// Announces records that are written already, so that any process may finish them at once.
    pub fn announce_as_orphan(shards: &Shards, id_hashes: &[u64]) -> Result<(), ErrorKind> {
        let batch = Self::new(shards, id_hashes.len());
        let (_, mut row) = batch.row(SIGN_ANNOUNCED, id_hashes);
        let long_ago_s = 0_u32;
        row.put(long_ago_s.to_le_bytes());
        let batches = shards.table(Table::Batches);
        let sql = format!("INSERT INTO {batches} (batch, sign, id_hashes, made) FORMAT RowBinary");
        shards.write(
            Table::Batches,
            [(batch.shard, Statement::with_rows(sql, row.0))],
        )
    }

    fn new(shards: &Shards, size: usize) -> Self {
        let id = hash(&random_id());
        Self {
            shard: shards.home_shard(id),
            id,
            size,
            is_written: true,
        }
    }

    /// Returns the hashes of the batch's ids, or none if somebody has marked it as done meanwhile.
    pub fn open_id_hashes(&self, shards: &Shards) -> Result<Vec<u64>, ErrorKind> {
        let batches = shards.table(Table::Batches);
        let sql = format!(
            "SELECT id_hashes FROM {batches} WHERE batch = {} ORDER BY sign LIMIT 1",
            self.id
        );
        let found = shards.select_each([(self.shard, sql)], |row, _| row.array(Reader::u64))?;
        Ok(found.concat())
    }

    /// Returns the batches of any process that are not marked as done.
    pub fn open(shards: &Shards, scope: Scope) -> Result<Vec<Self>, ErrorKind> {
        let batches = shards.table(Table::Batches);
        let is_orphan = format!("made < now() - {ORPHANED_AFTER_S}");
        let open = format!("SELECT batch FROM {batches} GROUP BY batch HAVING min(sign) > 0");
        let wanted = match scope {
            Scope::All => "1",
            Scope::Orphans => &is_orphan,
        };
        let sql = format!(
            "SELECT batch, length(id_hashes), {is_orphan} FROM {batches} WHERE batch IN ({open}) AND {wanted}"
        );
        let mut open = shards.select(&sql, |row, shard| {
            Ok(Self {
                shard,
                id: row.u64()?,
                size: row.u64()? as usize,
                is_written: row.u8()? > 0,
            })
        })?;
        // A deletion goes on without the process that began it, however long it takes.
        if open.iter().any(|batch| batch.is_written) && is_mutating(shards, Table::Records)? {
            if scope == Scope::Orphans {
                return Ok(Vec::new());
            }
            for batch in &mut open {
                batch.is_written = false;
            }
        }
        Ok(open)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.id == other.id
    }

    /// Adds a second row for each batch that is written. ClickHouse drops both rows of a batch when it merges them.
    pub fn mark_done(shards: &Shards, batches: &[Self]) -> Result<(), ErrorKind> {
        row::insert(
            shards,
            Table::Batches,
            batches
                .iter()
                .filter(|it| it.is_written)
                .map(|batch| batch.row(SIGN_DONE, &[])),
        )
    }

    fn row(&self, sign: i8, id_hashes: &[u64]) -> (Location, Writer) {
        let mut row = Writer::default();
        row.put(self.id.to_le_bytes())
            .put(sign.to_le_bytes())
            .length(id_hashes.len());
        for hash in id_hashes {
            row.put(hash.to_le_bytes());
        }
        (
            Location {
                shard: self.shard,
                start_s: 0,
                id_hash: 0,
            },
            row,
        )
    }
}
