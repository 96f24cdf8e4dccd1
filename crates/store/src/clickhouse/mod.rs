//! One or more shards of ClickHouse, each with one or more replicas. `docs/clickhouse.md` has the design.
//!
//! The join has rules that SQL cannot follow, so it is done here, once, and stored. ClickHouse counts the result.

mod address;
mod batch;
mod binary;
mod clock;
mod connection;
mod create;
mod delete;
mod expression;
mod ingest;
mod joined_row;
mod joining;
mod keys;
mod lookup;
mod mutation;
mod read;
mod replicas;
mod row;
mod schema;
mod shards;
mod sql;
mod table;
mod tables;
mod upgrade;
mod votes;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use address::Address;
use batch::{Batch, Scope};
use connection::Connection;
use firstink_analysis::Table;
use firstink_analysis::table::Limits;
use firstink_core::{Field, Record};
use ingest::Ingest;
use replicas::{ReplicaSet, Shard};
use shards::Shards;
use tokio_util::sync::CancellationToken;

use crate::engine::{
    Batching, Deletion, Engine, FindBy, IfMissing, Progress, Status, Tuning, Urgency, Votes,
};
use crate::error::ErrorKind;

/// How long a statement may take if a sender waits for it.
const INGEST_TIMEOUT: Duration = Duration::from_secs(20);
const QUERY_TIMEOUT: Duration = Duration::from_secs(600);

pub struct ClickHouse {
    connection: Connection,
    replica_sets: Vec<ReplicaSet>,
    if_missing: IfMissing,
    is_prepared: AtomicBool,
    ingest: Ingest,
    progress: Progress,
}

impl ClickHouse {
    pub fn connect(
        address: &Address,
        if_missing: IfMissing,
        progress: Progress,
    ) -> Result<Self, ErrorKind> {
        let engine = Self {
            connection: Connection::new(address, INGEST_TIMEOUT)?,
            replica_sets: address
                .shards
                .iter()
                .map(|it| ReplicaSet::new(it))
                .collect(),
            if_missing,
            is_prepared: AtomicBool::new(false),
            ingest: Ingest::default(),
            progress,
        };
        match engine.shards() {
            Ok(_) => Ok(engine),
            // A collector starts all the same, and tries again at each use.
            Err(ErrorKind::Unreachable { .. } | ErrorKind::NoReplica(_))
                if if_missing == IfMissing::Create =>
            {
                Ok(engine)
            }
            Err(kind) => Err(kind),
        }
    }

    /// Begins an operation that may take long.
    fn shards(&self) -> Result<Shards, ErrorKind> {
        Ok(self.shards_for_ingest()?.with_timeout(QUERY_TIMEOUT))
    }

    /// Begins an operation. Each asks whether the store is still the one that we know, which also
    /// finds a silent shard soon.
    fn shards_for_ingest(&self) -> Result<Shards, ErrorKind> {
        if self.is_prepared.load(Ordering::Acquire) {
            let shards = self.choose_replicas()?;
            if let Some(counts) = schema::past_counts(&shards)? {
                return Ok(shards.with_past_counts(&counts));
            }
        }
        schema::prepare(&self.choose_replicas()?, self.if_missing, &self.progress)?;
        self.is_prepared.store(true, Ordering::Release);
        // The tables may be new, and their replicas are then checked for the first time.
        let shards = self.choose_replicas()?;
        let counts = schema::past_counts(&shards)?
            .ok_or_else(|| ErrorKind::Shards("its shards are being changed".into()))?;
        Ok(shards.with_past_counts(&counts))
    }

    fn choose_replicas(&self) -> Result<Shards, ErrorKind> {
        Shards::choose(self.connection.clone(), &self.replica_sets, self.if_missing)
    }

    /// Joins every record that anybody has stored so far.
    fn join_all(&self, shards: &Shards) -> Result<(), ErrorKind> {
        self.ingest
            .join(shards, Batch::open(shards, Scope::All)?, &self.progress)
    }
}

impl Engine for ClickHouse {
    fn tuning(&self) -> Tuning {
        Tuning {
            // Each insert makes files that ClickHouse has to merge.
            batching: Batching {
                size: 20_000,
                pause: Duration::from_secs(1),
            },
            expiry_step_ms: f64::from(tables::DAY_S) * 1000.0,
            is_shared: true,
        }
    }

    fn insert(&self, records: &[&Record]) -> Result<Vec<bool>, ErrorKind> {
        self.ingest.insert(&self.shards_for_ingest()?, records)
    }

    fn find(&self, by: FindBy, texts: &[&str]) -> Result<Vec<Record>, ErrorKind> {
        let shards = &self.shards()?;
        if by == FindBy::AnyId {
            return lookup::by_any_ids(shards, texts);
        }
        let id_hashes: Vec<_> = texts.iter().map(|id| row::hash(id)).collect();
        let found = lookup::by_ids(shards, &id_hashes, Field::ALL)?.records;
        Ok(found.into_iter().map(|(_, record)| record).collect())
    }

    /// Two records with one id may both be there until they are joined.
    fn scan(
        &self,
        since_ms: Option<f64>,
        visit: &mut dyn FnMut(Record) -> bool,
    ) -> Result<(), ErrorKind> {
        let shards = &self.shards()?;
        self.join_all(shards)?;
        read::scan(shards, since_ms, &self.progress, visit)
    }

    /// The urgency is ignored, since this process's own records are always worth a write. Those of other
    /// processes are left to them while they live.
    fn join(&self, _: Urgency) -> Result<(), ErrorKind> {
        let shards = &self.shards()?;
        self.ingest
            .join(shards, Batch::open(shards, Scope::Orphans)?, &self.progress)
    }

    fn table(
        &self,
        limits: Limits,
        cancel: CancellationToken,
    ) -> Result<Box<dyn Table>, ErrorKind> {
        let shards = self.shards()?.until(cancel);
        self.join_all(&shards)?;
        let shards = shards.with_replies_up_to(limits.bytes);
        Ok(Box::new(table::JoinedTable { shards, limits }))
    }

    fn ids_of_tenant(&self, tenant: &str) -> Result<Vec<String>, ErrorKind> {
        let shards = &self.shards()?;
        let records = shards.table(tables::Table::Records);
        let sql = format!(
            "SELECT assumeNotNull(id) FROM {records} FINAL WHERE tenant = {}",
            sql::text(tenant)
        );
        shards.select(&sql, |row, _| row.text())
    }

    fn delete(&self, which: Deletion) -> Result<usize, ErrorKind> {
        let shards = &self.shards()?;
        match which {
            Deletion::Ids(ids) => delete::ids(shards, ids),
            Deletion::Before(ms) => {
                self.join_all(shards)?;
                delete::before(shards, ms)
            }
        }
    }

    /// ClickHouse removes the old files by itself, within minutes.
    fn scrub(&self) -> Result<(), ErrorKind> {
        Ok(())
    }

    fn back_up(&self, _: &Path) -> Result<(), ErrorKind> {
        Err(ErrorKind::BackupUnsupported)
    }

    /// Every shard must answer and have its tables. An insert of nothing shows that the user may insert.
    fn check_writable(&self) -> Result<(), ErrorKind> {
        let shards = self.shards_for_ingest()?;
        let batches = shards.table(tables::Table::Batches);
        shards.run(&format!(
            "INSERT INTO {batches} (batch) SELECT toUInt64(0) WHERE 0"
        ))
    }

    fn status(&self) -> Result<Status, ErrorKind> {
        let shards = &self.shards_for_ingest()?;
        let bytes = format!(
            "SELECT toUInt64(sum(bytes_on_disk)) FROM system.parts WHERE database = '{}'",
            shards.database()
        );
        let open = Batch::open(shards, Scope::All)?;
        Ok(Status {
            bytes: shards.total(&bytes)? as u64,
            unjoined: open.iter().map(|batch| batch.size).sum(),
            unfit_replicas: shards.iter().map(Shard::unfit_count).sum(),
        })
    }

    fn votes(&self) -> &dyn Votes {
        self
    }
}

impl Votes for ClickHouse {
    fn add(&self, id: &str, text: &str) -> Result<bool, ErrorKind> {
        votes::add(&self.shards_for_ingest()?, id, text)
    }

    fn all(&self) -> Result<Vec<String>, ErrorKind> {
        votes::all(&self.shards_for_ingest()?)
    }
}
