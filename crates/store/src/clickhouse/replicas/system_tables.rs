//! Reads a replica's status from ClickHouse's system tables.

use std::collections::HashMap;

use firstink_net::BaseUrl;

use super::degraded_writes;
use super::status::{TableStatus, Task, TaskKind};
use crate::clickhouse::connection::{Connection, short_cause};
use crate::clickhouse::sql;
use crate::clickhouse::tables::Table;
use crate::error::ErrorKind;

/// A row of `system.zookeeper`.
struct Node {
    parent: String,
    name: String,
    is_zero: bool,
    has_children: bool,
    created_s: u32,
}

/// One status for each of these tables that the server has as a replicated one.
///
/// The log's position is read before the queue. So an entry below the pointer is either among the
/// tasks, or done.
pub fn read_status(
    connection: &Connection,
    server: &BaseUrl,
    tables: &[Table],
) -> Result<Vec<TableStatus>, ErrorKind> {
    let mut statuses = read_replicas(connection, server, tables)?;
    if statuses.is_empty() {
        return Ok(statuses);
    }
    let nodes = read_nodes(connection, server, &statuses)?;
    for status in &mut statuses {
        add_nodes(status, &nodes);
    }
    if statuses.iter().any(|status| !status.queue.is_empty()) {
        describe_tasks(connection, server, &mut statuses)?;
    }
    // Only a task that has failed can be stranded, so the usual case needs no further query.
    let mut tasks = statuses.iter().flat_map(|status| &status.queue);
    if tasks.any(|task| task.error.is_some()) {
        degraded_writes::mark_tasks(connection, server, &mut statuses)?;
    }
    Ok(statuses)
}

/// True if the server has one of the store's tables without replication.
pub fn has_plain_tables(connection: &Connection, server: &BaseUrl) -> Result<bool, ErrorKind> {
    let query = format!(
        "SELECT name FROM system.tables WHERE database = '{}' AND name IN ({}) AND engine NOT LIKE 'Replicated%'",
        connection.database(),
        Table::names_in_sql(&Table::ALL)
    );
    Ok(!connection
        .select(server, &query, |row| row.text())?
        .is_empty())
}

/// ClickHouse Cloud lists its shared tables here too. They have no queue, and need no waiting.
fn read_replicas(
    connection: &Connection,
    server: &BaseUrl,
    tables: &[Table],
) -> Result<Vec<TableStatus>, ErrorKind> {
    let query = format!(
        "SELECT `table`, replica_name, zookeeper_path, toUInt64(active_replicas), log_max_index, log_pointer \
         FROM system.replicas WHERE database = '{}' AND `table` IN ({}) AND engine LIKE 'Replicated%'",
        connection.database(),
        Table::names_in_sql(tables)
    );
    connection.select(server, &query, |row| {
        Ok(TableStatus {
            table: row.text()?,
            replica_name: row.text()?,
            zookeeper_path: row.text()?,
            active_replicas: row.u64()?,
            log_length: row.u64()? + 1,
            log_pointer: row.u64()?,
            ..TableStatus::default()
        })
    })
}

/// ClickHouse 18 lists the children of only one path in each query.
fn read_nodes(
    connection: &Connection,
    server: &BaseUrl,
    statuses: &[TableStatus],
) -> Result<Vec<Node>, ErrorKind> {
    let mut queries = Vec::new();
    for status in statuses {
        let parents = [
            status.zookeeper_path.clone(),
            replica_path(status),
            queue_path(status),
        ];
        queries.extend(parents.iter().map(|parent| {
            format!(
                "SELECT path, name, value = '0', numChildren > 0, toUInt32(ctime) FROM system.zookeeper WHERE path = {}",
                sql::literal(parent)
            )
        }));
    }
    connection.select(server, &queries.join(" UNION ALL "), |row| {
        Ok(Node {
            parent: row.text()?,
            name: row.text()?,
            is_zero: row.u8()? > 0,
            has_children: row.u8()? > 0,
            created_s: row.u32()?,
        })
    })
}

fn add_nodes(status: &mut TableStatus, nodes: &[Node]) {
    let child = |parent: &str, name: &str| {
        let is_it = |node: &&Node| node.parent == parent && node.name == name;
        nodes.iter().find(is_it)
    };
    // The highest index is also given as 0 for a log without entries.
    if !child(&status.zookeeper_path, "log").is_some_and(|log| log.has_children) {
        status.log_length = 0;
    }
    let own_path = replica_path(status);
    let is_lost = child(&own_path, "is_lost").is_some_and(|node| !node.is_zero);
    if !is_lost {
        status.active_since_s = child(&own_path, "is_active").map(|node| node.created_s);
    }
    let queue_path = queue_path(status);
    let queue = nodes.iter().filter(|node| node.parent == queue_path);
    status.queue.extend(queue.map(|node| Task {
        node: node.name.clone(),
        kind: TaskKind::Unknown,
        created_s: node.created_s,
        source: String::new(),
        error: None,
        is_degraded_write: false,
    }));
}

/// A task reaches `system.replication_queue` a moment after ZooKeeper, so that table alone could
/// show a queue as done that is not.
fn describe_tasks(
    connection: &Connection,
    server: &BaseUrl,
    statuses: &mut [TableStatus],
) -> Result<(), ErrorKind> {
    let query = format!(
        "SELECT `table`, node_name, type, toUInt32(create_time), source_replica, last_exception \
         FROM system.replication_queue WHERE database = '{}'",
        connection.database()
    );
    let described = connection.select(server, &query, |row| {
        let table = row.text()?;
        let task = Task {
            node: row.text()?,
            kind: task_kind(&row.text()?),
            created_s: row.u32()?,
            source: row.text()?,
            error: Some(short_cause(&row.text()?)).filter(|error| !error.is_empty()),
            is_degraded_write: false,
        };
        Ok(((table, task.node.clone()), task))
    })?;
    let mut described: HashMap<_, _> = described.into_iter().collect();
    for status in statuses {
        for task in &mut status.queue {
            if let Some(found) = described.remove(&(status.table.clone(), task.node.clone())) {
                *task = found;
            }
        }
    }
    Ok(())
}

fn task_kind(name: &str) -> TaskKind {
    match name {
        "GET_PART" | "ATTACH_PART" => TaskKind::Fetch,
        "DROP_RANGE" => TaskKind::DropPartition,
        "MUTATE_PART" => TaskKind::Mutate,
        _ => TaskKind::Other,
    }
}

fn replica_path(status: &TableStatus) -> String {
    format!("{}/replicas/{}", status.zookeeper_path, status.replica_name)
}

fn queue_path(status: &TableStatus) -> String {
    format!("{}/queue", replica_path(status))
}
