//! The two ways to take rows out of a table: dropping a partition, which is quick, and rewriting parts without them.

use std::thread::sleep;
use std::time::{Duration, Instant};

use firstink_net::random_id;

use super::connection::Statement;
use super::replicas::Shard;
use super::shards::Shards;
use super::tables::Table;
use crate::error::Problem;

const POLL_EVERY: Duration = Duration::from_millis(100);

/// A mutation that has not ended by then goes on without us.
const TIMEOUT: Duration = Duration::from_secs(3600);

/// Drops the partitions that end by `end_s`. The first one stays, since it has the records without a time.
pub fn drop_partitions(shards: &Shards, table: Table, end_s: u32) -> Result<(), Problem> {
    let query = format!(
        "SELECT DISTINCT partition FROM system.parts WHERE active AND {}",
        is_of(shards, table)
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
pub fn mutate(shards: &Shards, table: Table, test: &str) -> Result<(), Problem> {
    if shards.iter().any(Shard::has_stranded_parts) {
        return Err(Problem::Shards(
            "ClickHouse cannot delete rows while a missing replica has parts that no other has; \
             start that replica, or drop it from ZooKeeper if its disk is lost"
                .into(),
        ));
    }
    // A replica lists a mutation only once it has heard of it. The id tells that moment from its end.
    let id = random_id();
    shards.run(&format!(
        "ALTER TABLE {} DELETE WHERE ({test}) AND notEmpty('{id}')",
        shards.table(table)
    ))?;
    let done = format!(
        "SELECT mutation_id FROM system.mutations WHERE is_done AND command LIKE '%{id}%' AND {}",
        is_of(shards, table)
    );
    let deadline = Instant::now() + TIMEOUT;
    for server in shards.iter().flat_map(Shard::fit_servers) {
        while shards
            .connection()
            .select(server, &done, |row| row.text())?
            .is_empty()
        {
            if Instant::now() > deadline {
                return Err(Problem::Shards(
                    "a deletion has not ended in an hour; see system.mutations, and then run it again".into(),
                ));
            }
            sleep(POLL_EVERY);
        }
    }
    Ok(())
}

pub fn is_mutating(shards: &Shards, table: Table) -> Result<bool, Problem> {
    let query = format!(
        "SELECT count() FROM system.mutations WHERE NOT is_done AND {}",
        is_of(shards, table)
    );
    Ok(shards.total(&query)? > 0)
}

fn is_of(shards: &Shards, table: Table) -> String {
    format!(
        "database = '{}' AND `table` = '{}'",
        shards.database(),
        table.name()
    )
}
