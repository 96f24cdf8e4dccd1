//! The table `degraded_writes`, which tells a replica that writes were acknowledged without it.
//!
//! When a replica dies, another may be left with tasks for parts that it can no longer fetch. Most
//! such parts belong to an insert that failed, and that its sender will repeat. But if the survivor
//! was being left out, they hold acknowledged records. So each write that leaves a replica out ends
//! with a row in this table. The survivor then has either that row, or a task to fetch it.

use std::collections::HashMap;

use firstink_net::BaseUrl;

use super::status::TableStatus;
use crate::clickhouse::connection::Connection;
use crate::clickhouse::tables::Table;
use crate::error::ErrorKind;

const TABLE: Table = Table::DegradedWrites;

/// Notes that whatever `server` has written until now may be acknowledged without another replica.
pub fn note(connection: &Connection, server: &BaseUrl) -> Result<(), ErrorKind> {
    let database = connection.database();
    let table = TABLE.name();
    let insert = format!(
        "INSERT INTO `{database}`.`{table}` SELECT replica_name, toUInt32(now()) \
         FROM system.replicas WHERE database = '{database}' AND `table` = '{table}'"
    );
    connection.run(server, &insert)
}

/// Marks the tasks of `server` that belong to degraded writes. Read the queues before this call, so
/// that a row which arrives meanwhile is seen in one of the two places.
pub fn mark_tasks(
    connection: &Connection,
    server: &BaseUrl,
    statuses: &mut [TableStatus],
) -> Result<(), ErrorKind> {
    let query = format!(
        "SELECT replica, max(time_s) FROM `{}`.`{}` GROUP BY replica",
        connection.database(),
        TABLE.name()
    );
    let rows = connection.select(server, &query, |row| Ok((row.text()?, row.u32()?)))?;
    let latest_s: HashMap<_, _> = rows.into_iter().collect();
    for status in statuses {
        for task in &mut status.queue {
            // Both times are from the clock of the task's source.
            let noted_s = latest_s.get(&task.source);
            let is_covered = noted_s.is_some_and(|&noted_s| task.created_s <= noted_s);
            task.is_degraded_write = is_covered || status.table == TABLE.name();
        }
    }
    Ok(())
}
