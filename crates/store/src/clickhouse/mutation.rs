//! The two ways to take rows out of a table: dropping a partition, which is quick, and rewriting parts without them.

use std::thread::sleep;
use std::time::Duration;

use super::shards::Shards;
use super::tables::Table;
use crate::error::Problem;

const LOOK_EVERY: Duration = Duration::from_millis(100);

/// Mutations that have not ended after this many looks, an hour, go on without us.
const MAX_LOOKS: usize = 36_000;

/// Those that end by `end_s`. The first one stays, since it has the records without a time.
pub fn drop_partitions(shards: &Shards, table: Table, end_s: u32) -> Result<(), Problem> {
    let sql = format!(
        "SELECT DISTINCT partition FROM system.parts WHERE active AND {}",
        is_of(shards, table)
    );
    for (shard, partition) in shards.select(&sql, |row, shard| Ok((shard, row.text()?)))? {
        if let Some(number) = partition
            .parse()
            .ok()
            .filter(|number| (1..end_s / table.span_s()).contains(number))
        {
            shards.send([(
                shard,
                (
                    format!(
                        "ALTER TABLE {} DROP PARTITION {number}",
                        shards.table(table.name())
                    ),
                    None,
                ),
            )])?;
        }
    }
    Ok(())
}

/// Returns once the rows are gone.
pub fn mutate(shards: &Shards, table: Table, test: &str) -> Result<(), Problem> {
    shards.run(&format!(
        "ALTER TABLE {} DELETE WHERE {test}",
        shards.table(table.name())
    ))?;
    for _ in 0..MAX_LOOKS {
        if !is_mutating(shards, table)? {
            return Ok(());
        }
        sleep(LOOK_EVERY);
    }
    Err(Problem::Shards(
        "a deletion has not ended in an hour; see system.mutations, and then run it again".into(),
    ))
}

pub fn is_mutating(shards: &Shards, table: Table) -> Result<bool, Problem> {
    Ok(shards.total(&format!(
        "SELECT count() FROM system.mutations WHERE NOT is_done AND {}",
        is_of(shards, table)
    ))? > 0)
}

fn is_of(shards: &Shards, table: Table) -> String {
    format!(
        "database = '{}' AND `table` = '{}'",
        shards.database(),
        table.name()
    )
}
