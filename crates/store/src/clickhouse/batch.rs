//! The table `batches`. ClickHouse has no transactions, so records are announced here before they are
//! written or deleted, and struck off once they are joined. Whoever finds a batch can finish it.

use firstink_net::random_id;

use super::binary::{Reader, Writer};
use super::connection::Statement;
use super::mutation::is_mutating;
use super::row::{self, Spot, hash};
use super::shards::Shards;
use super::tables::Table;
use crate::error::Problem;

/// After this long, whoever announced a batch is taken to have died.
const ORPHANED_AFTER_S: u32 = 120;

#[derive(Clone)]
pub struct Batch {
    shard: usize,
    id: u64,
    /// How many records it has.
    pub size: usize,
    /// Nothing of it is still being written, so it can be struck off.
    pub is_whole: bool,
}

impl Batch {
    pub fn announce(shards: &Shards, id_hashes: &[u64]) -> Result<Self, Problem> {
        let batch = Self::new(shards, id_hashes.len());
        row::insert(shards, Table::Batches, [batch.row(1, id_hashes)])?;
        Ok(batch)
    }

    /// Announces records that are whole already, so that any process may finish them at once.
    pub fn announce_as_orphan(shards: &Shards, id_hashes: &[u64]) -> Result<(), Problem> {
        let batch = Self::new(shards, id_hashes.len());
        let (_, mut row) = batch.row(1, id_hashes);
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
            shard: shards.home(id),
            id,
            size,
            is_whole: true,
        }
    }

    /// The hashes of its records' ids, or none if somebody has struck it off meanwhile.
    pub fn open_id_hashes(&self, shards: &Shards) -> Result<Vec<u64>, Problem> {
        let batches = shards.table(Table::Batches);
        let sql = format!(
            "SELECT id_hashes FROM {batches} WHERE batch = {} ORDER BY sign LIMIT 1",
            self.id
        );
        let found = shards.select_each([(self.shard, sql)], |row, _| row.array(Reader::u64))?;
        Ok(found.concat())
    }

    /// Those of any process that are not struck off, or only the orphans among them.
    pub fn open(shards: &Shards, only_orphans: bool) -> Result<Vec<Self>, Problem> {
        let (batches, is_orphan) = (
            shards.table(Table::Batches),
            format!("made < now() - {ORPHANED_AFTER_S}"),
        );
        let open = format!("SELECT batch FROM {batches} GROUP BY batch HAVING min(sign) > 0");
        let wanted = if only_orphans { &is_orphan } else { "1" };
        let sql = format!(
            "SELECT batch, length(id_hashes), {is_orphan} FROM {batches} WHERE batch IN ({open}) AND {wanted}"
        );
        let mut open = shards.select(&sql, |row, shard| {
            Ok(Self {
                shard,
                id: row.u64()?,
                size: row.u64()? as usize,
                is_whole: row.u8()? > 0,
            })
        })?;
        // A deletion goes on without the process that began it, however long it takes.
        if open.iter().any(|batch| batch.is_whole) && is_mutating(shards, Table::Records)? {
            open.iter_mut().for_each(|batch| batch.is_whole = false);
            open.retain(|_| !only_orphans);
        }
        Ok(open)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.id == other.id
    }

    /// ClickHouse drops both rows of a batch when it merges them.
    pub fn strike_off(shards: &Shards, batches: &[Self]) -> Result<(), Problem> {
        row::insert(
            shards,
            Table::Batches,
            batches
                .iter()
                .filter(|it| it.is_whole)
                .map(|batch| batch.row(-1, &[])),
        )
    }

    fn row(&self, sign: i8, id_hashes: &[u64]) -> (Spot, Writer) {
        let mut row = Writer::default();
        row.put(self.id.to_le_bytes())
            .put(sign.to_le_bytes())
            .length(id_hashes.len());
        row.0
            .extend(id_hashes.iter().flat_map(|hash| hash.to_le_bytes()));
        (
            Spot {
                shard: self.shard,
                start_s: 0,
                id_hash: 0,
            },
            row,
        )
    }
}
