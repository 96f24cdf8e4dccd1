//! One or more ClickHouse servers, each a shard. `docs/clickhouse.md` has the design.
//!
//! The join has rules that SQL cannot follow, so it is done here, once, and stored. ClickHouse counts the result.

mod address;
mod analyse;
mod batch;
mod binary;
mod delete;
mod groups;
mod ingest;
mod joining;
mod lookup;
mod mutation;
mod read;
mod row;
mod schema;
mod shards;
mod sql;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use address::Address;
use batch::Batch;
use firstink_analysis::{Judge, Query, Request, Row, Sampled, distinct};
use firstink_core::{Field, Record};
use ingest::Ingest;
use shards::Shards;

use crate::Problem;
use crate::engine::{Bulk, Engine, Period};

/// How long a statement may take if a sender waits for it, and otherwise.
const FOR_INGEST: Duration = Duration::from_secs(20);
const FOR_QUERIES: Duration = Duration::from_secs(600);

pub struct ClickHouse {
    shards: Shards,
    may_create: bool,
    is_ready: AtomicBool,
    ingest: Ingest,
}

impl ClickHouse {
    pub fn connect(address: &Address, may_create: bool) -> Result<Self, Problem> {
        let shards = Shards::new(address, FOR_QUERIES)?;
        let own = Self {
            shards,
            may_create,
            is_ready: AtomicBool::new(false),
            ingest: Ingest::default(),
        };
        match own.shards().err() {
            Some(Problem::Unreachable { .. }) if may_create => Ok(own),
            problem => problem.map_or(Ok(own), Err),
        }
    }

    /// Asks at each use whether the store is still the one that we know. That also finds a silent shard soon.
    fn shards(&self) -> Result<Shards, Problem> {
        let quick = self.shards.within(FOR_INGEST);
        let mut counts = if self.is_ready.load(Ordering::Acquire) {
            schema::counts(&quick)?
        } else {
            None
        };
        if counts.is_none() {
            schema::prepare(&quick, self.may_create)?;
            self.is_ready.store(true, Ordering::Release);
            counts = schema::counts(&quick)?;
        }
        Ok(self.shards.having_been(
            &counts.ok_or_else(|| Problem::Shards("its shards are being changed".into()))?,
        ))
    }

    /// The shards, once every record that anybody has stored so far is joined.
    fn joined(&self, bulk: &Bulk) -> Result<Shards, Problem> {
        let shards = self.shards()?;
        self.ingest
            .join(&shards, Batch::open(&shards, false)?, bulk)
            .map(|()| shards)
    }
}

impl Engine for ClickHouse {
    fn insert(&self, records: &[&Record]) -> Result<Vec<bool>, Problem> {
        self.ingest
            .insert(&self.shards()?.within(FOR_INGEST), records)
    }

    /// Each insert makes files that ClickHouse has to merge.
    fn ideal_insert(&self) -> (usize, Duration) {
        (20_000, Duration::from_secs(1))
    }

    fn roll_up(&self, bulk: &Bulk) -> Result<(), Problem> {
        let shards = &self.shards()?;
        self.ingest.join(shards, Batch::open(shards, true)?, bulk)
    }

    fn scan(
        &self,
        since_ms: Option<f64>,
        bulk: &Bulk,
        visit: &mut dyn FnMut(Record) -> bool,
    ) -> Result<(), Problem> {
        read::scan(&self.joined(bulk)?, since_ms, bulk, visit)
    }

    fn get(&self, ids: &[String]) -> Result<Vec<Record>, Problem> {
        let id_hashes: Vec<_> = ids.iter().map(|id| row::hash(id)).collect();
        Ok(lookup::by_ids(&self.shards()?, &id_hashes, Field::ALL)?
            .records
            .into_iter()
            .map(|(_, it)| it)
            .collect())
    }

    fn has_more(&self, count: usize, period: Period) -> Result<bool, Problem> {
        let (shards, test) = (&self.shards()?, sql::starts_within(period));
        shards.has_more(
            count,
            &format!("FROM {} WHERE {test}", shards.table("records")),
        )
    }

    /// Two records with one id may both be there until they are joined.
    fn latest(
        &self,
        period: Period,
        fields: &[Field],
        most: usize,
    ) -> Result<(Vec<Record>, bool), Problem> {
        let records = read::latest(&self.shards()?, period, fields, most)?;
        let is_whole = records.len() < most;
        Ok((distinct(records), is_whole))
    }

    fn related(&self, ids: &[&str]) -> Result<Vec<Record>, Problem> {
        lookup::related(&self.shards()?, ids)
    }

    fn report(&self, query: &Query, bulk: &Bulk) -> Result<Vec<Row>, Problem> {
        analyse::report(&self.joined(bulk)?, query, bulk)
    }

    fn judge(&self, query: &Query, judges: &mut [Judge], bulk: &Bulk) -> Result<(), Problem> {
        let shards = &self.joined(bulk)?;
        judges
            .iter_mut()
            .try_for_each(|judge| analyse::judge(shards, query, judge, bulk))
    }

    fn sample(
        &self,
        query: &Query,
        fields: &[Field],
        bulk: &Bulk,
    ) -> Result<(Vec<Request>, f64), Problem> {
        analyse::sample(&self.joined(bulk)?, query, fields, bulk)
    }

    fn seek_slowest(
        &self,
        _: &Query,
        sampled: &mut Sampled,
        fields: &[Field],
        _: &Bulk,
    ) -> Result<(), Problem> {
        analyse::seek_slowest(&self.shards()?, sampled, fields)
    }

    fn ids_of_tenant(&self, tenant: &str) -> Result<Vec<String>, Problem> {
        let (shards, tenant) = (&self.shards()?, sql::text(tenant));
        let sql = format!(
            "SELECT assumeNotNull(id) FROM {} FINAL WHERE tenant = {tenant}",
            shards.table("records")
        );
        shards.select(&sql, |row, _| row.text())
    }

    fn delete_ids(&self, ids: &[&str], bulk: &Bulk) -> Result<usize, Problem> {
        delete::ids(&self.shards()?, ids, bulk)
    }

    fn delete_before(&self, ms: f64, bulk: &Bulk) -> Result<usize, Problem> {
        delete::before(&self.joined(bulk)?, ms, bulk)
    }

    /// ClickHouse removes the old files by itself, within minutes.
    fn scrub(&self) -> Result<(), Problem> {
        Ok(())
    }

    fn cheap_to_delete_before(&self, ms: f64) -> f64 {
        ms - ms.rem_euclid(f64::from(schema::DAY_S) * 1000.0)
    }

    fn back_up(&self, _: &Path) -> Result<(), Problem> {
        Err(Problem::NoBackup)
    }
}
