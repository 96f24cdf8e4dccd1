//! One or more shards of ClickHouse, each with one or more replicas. `docs/clickhouse.md` has the design.
//!
//! The join has rules that SQL cannot follow, so it is done here, once, and stored. ClickHouse counts the result.

mod address;
mod batch;
mod binary;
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
use batch::Batch;
use connection::Connection;
use firstink_analysis::Table;
use firstink_analysis::table::Limits;
use firstink_core::{Field, Record};
use ingest::Ingest;
use replicas::{Creation, ReplicaSet, Shard};
use shards::Shards;
use tokio_util::sync::CancellationToken;

use crate::engine::{Deletion, Engine, Habits, Progress, Search, Status, Urgency, Votes};
use crate::error::Problem;

/// How long a statement may take if a sender waits for it.
const INGEST_TIMEOUT: Duration = Duration::from_secs(20);
const QUERY_TIMEOUT: Duration = Duration::from_secs(600);

pub struct ClickHouse {
    connection: Connection,
    replica_sets: Vec<ReplicaSet>,
    creation: Creation,
    is_prepared: AtomicBool,
    ingest: Ingest,
    progress: Progress,
}

impl ClickHouse {
    pub fn connect(
        address: &Address,
        may_create: bool,
        progress: Progress,
    ) -> Result<Self, Problem> {
        let engine = Self {
            connection: Connection::new(address, INGEST_TIMEOUT)?,
            replica_sets: address
                .shards
                .iter()
                .map(|it| ReplicaSet::new(it))
                .collect(),
            creation: if may_create {
                Creation::Allowed
            } else {
                Creation::Forbidden
            },
            is_prepared: AtomicBool::new(false),
            ingest: Ingest::default(),
            progress,
        };
        match engine.shards() {
            Ok(_) => Ok(engine),
            // A collector starts all the same, and tries again at each use.
            Err(Problem::Unreachable { .. } | Problem::NoReplica(_)) if may_create => Ok(engine),
            Err(problem) => Err(problem),
        }
    }

    /// Begins an operation that may take long.
    fn shards(&self) -> Result<Shards, Problem> {
        Ok(self.shards_for_ingest()?.with_timeout(QUERY_TIMEOUT))
    }

    /// Begins an operation. Each asks whether the store is still the one that we know, which also
    /// finds a silent shard soon.
    fn shards_for_ingest(&self) -> Result<Shards, Problem> {
        if self.is_prepared.load(Ordering::Acquire) {
            let shards = self.choose_replicas()?;
            if let Some(counts) = schema::past_counts(&shards)? {
                return Ok(shards.with_past_counts(&counts));
            }
        }
        schema::prepare(&self.choose_replicas()?, self.creation, &self.progress)?;
        self.is_prepared.store(true, Ordering::Release);
        // The tables may be new, and their replicas are then checked for the first time.
        let shards = self.choose_replicas()?;
        let counts = schema::past_counts(&shards)?
            .ok_or_else(|| Problem::Shards("its shards are being changed".into()))?;
        Ok(shards.with_past_counts(&counts))
    }

    fn choose_replicas(&self) -> Result<Shards, Problem> {
        Shards::choose(self.connection.clone(), &self.replica_sets, self.creation)
    }

    /// Joins every record that anybody has stored so far.
    fn join_all(&self, shards: &Shards) -> Result<(), Problem> {
        self.ingest
            .join(shards, Batch::open(shards, false)?, &self.progress)
    }
}

impl Engine for ClickHouse {
    fn habits(&self) -> Habits {
        Habits {
            // Each insert makes files that ClickHouse has to merge.
            insert_size: 20_000,
            insert_pause: Duration::from_secs(1),
            expiry_step_ms: f64::from(tables::DAY_S) * 1000.0,
        }
    }

    fn insert(&self, records: &[&Record]) -> Result<Vec<bool>, Problem> {
        self.ingest.insert(&self.shards_for_ingest()?, records)
    }

    fn find(&self, by: Search, texts: &[&str]) -> Result<Vec<Record>, Problem> {
        let shards = &self.shards()?;
        if by == Search::AnyId {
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
    ) -> Result<(), Problem> {
        let shards = &self.shards()?;
        self.join_all(shards)?;
        read::scan(shards, since_ms, &self.progress, visit)
    }

    /// Its own records are always worth a write. Those of other processes are left to them while they live.
    fn join(&self, _: Urgency) -> Result<(), Problem> {
        let shards = &self.shards()?;
        self.ingest
            .join(shards, Batch::open(shards, true)?, &self.progress)
    }

    fn table(&self, limits: Limits, cancel: CancellationToken) -> Result<Box<dyn Table>, Problem> {
        let shards = self.shards()?.until(cancel);
        self.join_all(&shards)?;
        let shards = shards.with_replies_up_to(limits.bytes);
        Ok(Box::new(table::Joined { shards, limits }))
    }

    fn ids_of_tenant(&self, tenant: &str) -> Result<Vec<String>, Problem> {
        let shards = &self.shards()?;
        let records = shards.table(tables::Table::Records);
        let sql = format!(
            "SELECT assumeNotNull(id) FROM {records} FINAL WHERE tenant = {}",
            sql::text(tenant)
        );
        shards.select(&sql, |row, _| row.text())
    }

    fn delete(&self, which: Deletion) -> Result<usize, Problem> {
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
    fn scrub(&self) -> Result<(), Problem> {
        Ok(())
    }

    fn back_up(&self, _: &Path) -> Result<(), Problem> {
        Err(Problem::NoBackup)
    }

    /// Every shard must answer and have its tables. An insert of nothing shows that the user may insert.
    fn check_writable(&self) -> Result<(), Problem> {
        let shards = self.shards_for_ingest()?;
        let batches = shards.table(tables::Table::Batches);
        shards.run(&format!(
            "INSERT INTO {batches} (batch) SELECT toUInt64(0) WHERE 0"
        ))
    }

    fn status(&self) -> Result<Status, Problem> {
        let shards = &self.shards_for_ingest()?;
        let bytes = format!(
            "SELECT toUInt64(sum(bytes_on_disk)) FROM system.parts WHERE database = '{}'",
            shards.database()
        );
        let open = Batch::open(shards, false)?;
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
    fn add(&self, id: &str, text: &str) -> Result<bool, Problem> {
        votes::add(&self.shards_for_ingest()?, id, text)
    }

    fn all(&self) -> Result<Vec<String>, Problem> {
        votes::all(&self.shards_for_ingest()?)
    }
}
