//! One file on one machine. The table `records` has a row for each record. Their joined rows are kept
//! column by column, in blocks, since a row store cannot scan quickly enough.

mod backup;
mod blocks;
mod changes;
mod database;
mod delete;
mod encoding;
mod joining;
mod records;
mod row;
mod schema;
mod snapshot;
mod votes;

use std::path::Path;
use std::time::Duration;

use database::Database;
use firstink_analysis::Table;
use firstink_analysis::table::Limits;
use firstink_core::Record;
use joining::Joiner;
use snapshot::Snapshot;
use tokio_util::sync::CancellationToken;

use crate::engine::{Deletion, Engine, Habits, Progress, Search, Status, Urgency, Votes};
use crate::error::Problem;

pub struct Sqlite {
    db: Database,
    joiner: Joiner,
    progress: Progress,
}

impl Sqlite {
    pub fn open(path: &Path, may_create: bool, progress: Progress) -> Result<Self, Problem> {
        Ok(Self {
            db: Database::open(path, may_create, &progress)?,
            joiner: Joiner::new(progress.clone()),
            progress,
        })
    }
}

impl Engine for Sqlite {
    fn habits(&self) -> Habits {
        Habits {
            insert_size: 5_000,
            insert_pause: Duration::ZERO,
            expiry_step_ms: 1.0,
        }
    }

    /// All or none.
    fn insert(&self, new: &[&Record]) -> Result<Vec<bool>, Problem> {
        self.db
            .change_records(|connection| records::insert(connection, new))
    }

    fn find(&self, by: Search, texts: &[&str]) -> Result<Vec<Record>, Problem> {
        records::find(&self.db.snapshot()?, by, texts)
    }

    fn scan(
        &self,
        since_ms: Option<f64>,
        visit: &mut dyn FnMut(Record) -> bool,
    ) -> Result<(), Problem> {
        records::scan(&self.db.snapshot()?, since_ms, &self.progress, visit)
    }

    fn join(&self, urgency: Urgency) -> Result<(), Problem> {
        if urgency == Urgency::Now || self.joiner.is_worthwhile(&self.db)? {
            self.joiner.catch_up(&self.db, &CancellationToken::new())?;
        }
        self.db.checkpoint()
    }

    fn table(&self, limits: Limits, cancel: CancellationToken) -> Result<Box<dyn Table>, Problem> {
        Ok(Box::new(Snapshot::take(
            &self.db,
            &self.joiner,
            limits,
            cancel,
        )?))
    }

    fn ids_of_tenant(&self, tenant: &str) -> Result<Vec<String>, Problem> {
        records::ids_of_tenant(&self.db.snapshot()?, tenant)
    }

    fn delete(&self, which: Deletion) -> Result<usize, Problem> {
        delete::delete(&self.db, &self.joiner, which)
    }

    fn scrub(&self) -> Result<(), Problem> {
        delete::empty_log(&self.db)
    }

    fn back_up(&self, to: &Path) -> Result<(), Problem> {
        backup::write(&self.db, to)
    }

    /// Only a real write shows that the disk has room.
    fn check_writable(&self) -> Result<(), Problem> {
        self.db.change_records(|connection| {
            let version = schema::version(connection)?.ok_or(Problem::Foreign)?;
            Ok(connection.pragma_update(None, "user_version", version)?)
        })
    }

    fn status(&self) -> Result<Status, Problem> {
        Ok(Status {
            bytes: self.db.bytes(),
            unjoined: schema::backlog(&self.db.connect()?)?,
            unfit_replicas: 0,
        })
    }

    fn votes(&self) -> &dyn Votes {
        &self.db
    }
}
