//! The two ways to take rows out of a table: dropping a partition, which is quick, and rewriting parts without them.

use std::thread::sleep;
use std::time::{Duration, Instant};

use firstink_net::random_id;

use super::connection::Statement;
use super::replicas::Shard;
use super::shards::Shards;
use super::tables::Table;
use crate::error::ErrorKind;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A mutation that has not ended by then goes on without us.
const TIMEOUT: Duration = Duration::from_secs(3600);

/// Drops the partitions that end by `end_s`. The first one stays, since it has the records without a time.
pub fn drop_partitions(shards: &Shards, table: Table, end_s: u32) -> Result<(), ErrorKind> {
    let query = format!(
        "SELECT DISTINCT partition FROM system.parts WHERE active AND {}",
        about_table(shards, table)
    );
    let expired = 1..end_s / table.span_s();
    for (shard, partition) in shards.select(&query, |row, shard| Ok((shard, row.text()?)))? {
        let Some(number) = partition.parse().ok().filter(|it| expired.contains(it)) else {
            continue;
        };
        let drop = format!(
            "ALTER TABLE {} DROP PARTITION {number}",
            shards.table(table)
        );
        shards.write(table, [(shard, Statement::new(drop))])?;
    }
    Ok(())
}

/// Returns once the rows are gone from every replica that is in use.
pub fn mutate(shards: &Shards, table: Table, condition: &str) -> Result<(), ErrorKind> {
    if shards.iter().any(Shard::has_stranded_parts) {
        return Err(ErrorKind::Shards(
            "ClickHouse cannot delete rows while a missing replica has parts that no other has; \
             start that replica, or drop it from ZooKeeper if its disk is lost"
                .into(),
        ));
    }
    // A replica lists a mutation only once it has heard of it, so an empty list does not mean that it is done.
    // The statement carries an id, and we wait until that id is listed as done.
    let id = random_id();
    shards.run(&format!(
        "ALTER TABLE {} DELETE WHERE ({condition}) AND notEmpty('{id}')",
        shards.table(table)
    ))?;
    let done = format!(
        "SELECT mutation_id FROM system.mutations WHERE is_done AND command LIKE '%{id}%' AND {}",
        about_table(shards, table)
    );
    let deadline = Instant::now() + TIMEOUT;
    let connection = shards.connection();
    for server in shards.iter().flat_map(Shard::fit_servers) {
        while connection
            .select(server, &done, |row| row.text())?
            .is_empty()
        {
            if Instant::now() > deadline {
                let cause = "a deletion has not ended in an hour; see system.mutations, and then run it again";
                return Err(ErrorKind::Shards(cause.into()));
            }
            sleep(POLL_INTERVAL);
        }
    }
    Ok(())
}

pub fn is_mutating(shards: &Shards, table: Table) -> Result<bool, ErrorKind> {
    let query = format!(
        "SELECT count() FROM system.mutations WHERE NOT is_done AND {}",
        about_table(shards, table)
    );
    Ok(shards.total(&query)? > 0)
}

/// Returns the condition that picks a table's rows in a system table.
fn about_table(shards: &Shards, table: Table) -> String {
    format!(
        "database = '{}' AND `table` = '{}'",
        shards.database(),
        table.name()
    )
}
