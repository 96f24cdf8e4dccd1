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

use crate::engine::{
    Batching, Deletion, Engine, FindBy, IfMissing, Progress, Status, Tuning, Urgency, Votes,
};
use crate::error::ErrorKind;

pub struct Sqlite {
    db: Database,
    joiner: Joiner,
    progress: Progress,
}

impl Sqlite {
    pub fn open(path: &Path, if_missing: IfMissing, progress: Progress) -> Result<Self, ErrorKind> {
        Ok(Self {
            db: Database::open(path, if_missing, &progress)?,
            joiner: Joiner::new(progress.clone()),
            progress,
        })
    }
}

impl Engine for Sqlite {
    fn tuning(&self) -> Tuning {
        Tuning {
            batching: Batching {
                size: 5_000,
                pause: Duration::ZERO,
            },
            expiry_step_ms: 1.0,
            is_shared: false,
        }
    }

    /// Stores all of the records or none.
    fn insert(&self, new: &[&Record]) -> Result<Vec<bool>, ErrorKind> {
        self.db
            .change_records(|connection| records::insert(connection, new))
    }

    fn find(&self, by: FindBy, texts: &[&str]) -> Result<Vec<Record>, ErrorKind> {
        records::find(&self.db.snapshot()?, by, texts)
    }

    fn scan(
        &self,
        since_ms: Option<f64>,
        visit: &mut dyn FnMut(Record) -> bool,
    ) -> Result<(), ErrorKind> {
        records::scan(&self.db.snapshot()?, since_ms, &self.progress, visit)
    }

    fn join(&self, urgency: Urgency) -> Result<(), ErrorKind> {
        if urgency == Urgency::Now || self.joiner.is_worthwhile(&self.db)? {
            self.joiner.catch_up(&self.db, &CancellationToken::new())?;
        }
        self.db.checkpoint()
    }

    fn table(
        &self,
        limits: Limits,
        cancel: CancellationToken,
    ) -> Result<Box<dyn Table>, ErrorKind> {
        Ok(Box::new(Snapshot::take(
            &self.db,
            &self.joiner,
            limits,
            cancel,
        )?))
    }

    fn ids_of_tenant(&self, tenant: &str) -> Result<Vec<String>, ErrorKind> {
        records::ids_of_tenant(&self.db.snapshot()?, tenant)
    }

    fn delete(&self, which: Deletion) -> Result<usize, ErrorKind> {
        delete::delete(&self.db, &self.joiner, which)
    }

    fn scrub(&self) -> Result<(), ErrorKind> {
        delete::empty_log(&self.db)
    }

    fn back_up(&self, to: &Path) -> Result<(), ErrorKind> {
        backup::write(&self.db, to)
    }

    /// Only a real write shows that the disk has room.
    fn check_writable(&self) -> Result<(), ErrorKind> {
        self.db.change_records(|connection| {
            let version = schema::version(connection)?.ok_or(ErrorKind::ForeignDatabase)?;
            Ok(connection.pragma_update(None, "user_version", version)?)
        })
    }

    fn status(&self) -> Result<Status, ErrorKind> {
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
