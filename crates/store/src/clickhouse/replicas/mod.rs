//! The replicas of one shard. ClickHouse copies the rows among them, and this module decides when
//! a copy can be relied on.
//!
//! Two rules keep every acknowledged record visible:
//!
//! - A write is finished only when each replica that is running and keeping up has fetched it.
//!   If a replica was left out, [`degraded_writes`] says so.
//! - A replica is used only after it has fetched whatever was written before.
//!
//! ClickHouse's `insert_quorum` cannot take the place of the first rule. With two replicas, a quorum
//! of two stops all inserts when one dies, and a quorum of one loses records when it does.

mod catch_up;
mod degraded_writes;
mod replica;
mod status;
mod survey;
mod system_tables;

use std::sync::Arc;
use std::time::Duration;

use catch_up::{CatchUp, Outcome};
use firstink_net::BaseUrl;
use replica::Replica;
use status::TableStatus;
use survey::Survey;

use super::connection::Connection;
use super::tables::Table;
use crate::engine::IfMissing;
use crate::error::ErrorKind;

/// Where a shard has several replicas, one that takes longer to tell its status counts as down.
const STATUS_TIMEOUT: Duration = Duration::from_secs(5);

/// The servers that an address names for one shard.
#[derive(Clone)]
pub struct ReplicaSet(Arc<[Replica]>);

/// A shard during one operation, all of whose statements go to one replica.
#[derive(Clone)]
pub struct Shard {
    replicas: ReplicaSet,
    chosen: usize,
    /// The replicated tables of the replicas that answered when the operation began.
    peers: Arc<[TableStatus]>,
}

impl ReplicaSet {
    pub fn new(servers: &[BaseUrl]) -> Self {
        Self(servers.iter().cloned().map(Replica::new).collect())
    }

    /// Begins an operation on a replica that has every acknowledged write.
    pub fn choose(
        &self,
        connection: &Connection,
        if_missing: IfMissing,
    ) -> Result<Shard, ErrorKind> {
        if self.0[0].is_plain() {
            return Ok(Shard {
                replicas: self.clone(),
                chosen: 0,
                peers: [].into(),
            });
        }
        let connection = self.for_status(connection);
        let mut survey = Survey::take(&connection, &self.0);
        let chosen = survey.choose().inspect_err(|_| {
            // The next operation asks all of them again, since there is nothing to lose.
            self.0.iter().for_each(Replica::stop_backing_off);
        })?;
        if if_missing == IfMissing::Create {
            survey.fill_empty_replicas(chosen);
        }
        Ok(Shard {
            replicas: self.clone(),
            chosen,
            peers: survey.peers.into(),
        })
    }

    fn for_status(&self, connection: &Connection) -> Connection {
        if self.0.len() > 1 {
            connection.with_timeout(STATUS_TIMEOUT)
        } else {
            connection.clone()
        }
    }
}

impl Shard {
    /// The replica in use.
    pub fn server(&self) -> &BaseUrl {
        &self.replicas.0[self.chosen].server
    }

    /// Every replica that the address names.
    pub fn all_servers(&self) -> Vec<&BaseUrl> {
        self.replicas.0.iter().map(|it| &it.server).collect()
    }

    /// The replicas that were running and keeping up when last asked.
    pub fn fit_servers(&self) -> Vec<&BaseUrl> {
        let fit = self.replicas.0.iter().filter(|it| it.fault().is_none());
        fit.map(|replica| &replica.server).collect()
    }

    pub fn unfit_count(&self) -> usize {
        self.replicas.0.len() - self.fit_servers().len()
    }

    /// True if a missing replica has parts that no other has fetched.
    pub fn has_stranded_parts(&self) -> bool {
        let mut tables = self.peers.iter();
        tables.any(|table| table.has_stranded_parts(&self.peers))
    }

    /// Waits until each other replica that is running and keeping up has all of a table's rows.
    pub fn await_copies(&self, connection: &Connection, table: Table) -> Result<(), ErrorKind> {
        let for_status = self.replicas.for_status(connection);
        let mut is_degraded = false;
        for (index, replica) in self.replicas.0.iter().enumerate() {
            if index != self.chosen && !self.await_copy(&for_status, replica, table)? {
                is_degraded = true;
            }
        }
        if is_degraded {
            degraded_writes::note(connection, self.server())?;
        }
        Ok(())
    }

    /// Returns false if the replica is left out.
    fn await_copy(
        &self,
        connection: &Connection,
        replica: &Replica,
        table: Table,
    ) -> Result<bool, ErrorKind> {
        if replica.is_backing_off() {
            return Ok(false);
        }
        // A replica that has been left out must keep up with every table to be waited for again.
        let was_fit = replica.fault().is_none();
        let tables = if was_fit { &[table][..] } else { &Table::ALL };
        let catch_up = CatchUp {
            connection,
            replica,
            tables,
            peers: &self.peers,
            sources: vec![&self.replicas.0[self.chosen]],
        };
        let outcome = match replica.status(connection, tables) {
            Ok(status) => catch_up.wait(&status)?,
            Err(problem) => Outcome::Unfit(problem.to_string()),
        };
        let Outcome::Unfit(fault) = outcome else {
            return Ok(true);
        };
        if was_fit {
            replica.set_fault(Some(fault));
        }
        Ok(false)
    }
}
