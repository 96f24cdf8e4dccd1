//! One server of a shard, and what this process remembers of it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use firstink_net::BaseUrl;

use super::status::TableStatus;
use super::system_tables::read_status;
use crate::clickhouse::connection::Connection;
use crate::clickhouse::tables::Table;
use crate::error::ErrorKind;

/// A server that hangs, or that refuses its tables, is left alone for this long.
const RETRY_AFTER: Duration = Duration::from_secs(15);

pub struct Replica {
    pub server: BaseUrl,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    /// Why the replica was last found unfit.
    fault: Option<String>,
    retry_at: Option<Instant>,
    is_plain: bool,
}

impl Replica {
    pub fn new(server: BaseUrl) -> Self {
        Self {
            server,
            memory: Mutex::default(),
        }
    }

    pub fn name(&self) -> String {
        self.server.authority().to_string()
    }

    pub fn status(
        &self,
        connection: &Connection,
        tables: &[Table],
    ) -> Result<Vec<TableStatus>, ErrorKind> {
        let started = Instant::now();
        let status = read_status(connection, &self.server, tables);
        if status.is_err() && started.elapsed() >= connection.timeout {
            self.back_off();
        }
        status
    }

    /// Gives an empty server the tables of `model`. ClickHouse then copies their rows.
    pub fn copy_tables(&self, connection: &Connection, model: &Self) -> Result<(), ErrorKind> {
        let result = self.try_copy_tables(connection, model);
        if result.is_err() {
            self.back_off();
        }
        result
    }

    fn try_copy_tables(&self, connection: &Connection, model: &Self) -> Result<(), ErrorKind> {
        let query = format!(
            "SELECT create_table_query FROM system.tables WHERE database = '{}' AND name IN ({})",
            connection.database(),
            Table::names_in_sql(&Table::ALL)
        );
        let definitions = connection.select(&model.server, &query, |row| row.text())?;
        connection.create_database(&self.server)?;
        for definition in definitions {
            // Another collector may be doing the same.
            let create = definition.replacen("CREATE TABLE", "CREATE TABLE IF NOT EXISTS", 1);
            connection.run(&self.server, &create)?;
        }
        Ok(())
    }

    /// True if this is its shard's only server, and is known to have tables without replication.
    /// Such a server need not be asked for its status again.
    pub fn is_plain(&self) -> bool {
        self.memory().is_plain
    }

    pub fn set_plain(&self) {
        self.memory().is_plain = true;
    }

    pub fn is_backing_off(&self) -> bool {
        self.memory().retry_at.is_some_and(|at| Instant::now() < at)
    }

    pub fn stop_backing_off(&self) {
        self.memory().retry_at = None;
    }

    fn back_off(&self) {
        self.memory().retry_at = Some(Instant::now() + RETRY_AFTER);
    }

    pub fn fault(&self) -> Option<String> {
        self.memory().fault.clone()
    }

    /// Takes the reason why the replica is unfit, or `None` if it is fit. Logs each change.
    pub fn set_fault(&self, fault: Option<String>) {
        let mut memory = self.memory();
        if memory.fault == fault {
            return;
        }
        let replica = self.name();
        match &fault {
            Some(cause) => tracing::warn!(replica, cause, "going on without a ClickHouse replica"),
            None => tracing::info!(replica, "a ClickHouse replica is in use again"),
        }
        memory.fault = fault;
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
