//! The table `batches`. ClickHouse has no transactions, so records are announced here before they are
//! written or deleted, and struck off once they are joined. Whoever finds a batch can finish it.

use firstink_net::random_id;

use super::binary::{Reader, Writer};
use super::mutation::is_mutating;
use super::row::{self, Spot, hash};
use super::schema::Table;
use super::shards::Shards;
use crate::Problem;

/// After this long, whoever announced a batch is taken to have died.
const ORPHANED_AFTER_S: u32 = 120;

#[derive(Clone)]
pub struct Batch {
    shard: usize,
    id: u64,
    pub id_hashes: Vec<u64>,
    /// Nothing of it is still being written, so it can be struck off.
    pub is_whole: bool,
}

impl Batch {
    pub fn announce(shards: &Shards, id_hashes: Vec<u64>) -> Result<Self, Problem> {
        let id = hash(&random_id());
        let batch = Self {
            shard: shards.home(id),
            id,
            id_hashes,
            is_whole: true,
        };
        row::insert(shards, Table::Batches, [batch.row(1, &batch.id_hashes)]).map(|()| batch)
    }

    /// Those of any process that are not struck off, or only the orphans among them.
    pub fn open(shards: &Shards, only_orphans: bool) -> Result<Vec<Self>, Problem> {
        let (batches, is_orphan) = (
            shards.table("batches"),
            format!("made < now() - {ORPHANED_AFTER_S}"),
        );
        let open = format!("SELECT batch FROM {batches} GROUP BY batch HAVING min(sign) > 0");
        let wanted = if only_orphans { &is_orphan } else { "1" };
        let sql = format!(
            "SELECT batch, id_hashes, {is_orphan} FROM {batches} WHERE batch IN ({open}) AND {wanted}"
        );
        let mut open = shards.select(&sql, |row, shard| {
            Ok(Self {
                shard,
                id: row.u64()?,
                id_hashes: row.array(Reader::u64)?,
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
