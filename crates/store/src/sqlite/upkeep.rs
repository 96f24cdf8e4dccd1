//! Deleting and backing up, without holding up a collector.

use std::fs::{self, File};
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use super::{Sqlite, existing, rollup};
use crate::Problem;
use crate::engine::Bulk;

/// Records are deleted this many at a time, with a pause in which others can write.
const AT_ONCE: usize = 1_000;
const PAUSE: Duration = Duration::from_millis(20);

pub fn delete_before(db: &Sqlite, ms: f64, bulk: &Bulk) -> Result<usize, Problem> {
    let sql = format!(
        "DELETE FROM records WHERE seq IN (SELECT seq FROM records WHERE start_ms < ? LIMIT {AT_ONCE})"
    );
    let step = || delete_some(db, bulk, |connection| connection.execute(&sql, [ms]));
    std::iter::repeat_with(step)
        .take_while(|count| !matches!(count, Ok(0)))
        .sum()
}

pub fn delete_ids(db: &Sqlite, ids: &[&str], bulk: &Bulk) -> Result<usize, Problem> {
    let delete = |connection: &Connection, id| {
        connection
            .prepare_cached("DELETE FROM records WHERE id = ?")?
            .execute([id])
    };
    let step = |ids: &[_]| {
        delete_some(db, bulk, |connection| {
            ids.iter().map(|&id| delete(connection, id)).sum()
        })
    };
    ids.chunks(AT_ONCE).map(step).sum()
}

fn delete_some(
    db: &Sqlite,
    bulk: &Bulk,
    delete: impl FnOnce(&Connection) -> rusqlite::Result<usize>,
) -> Result<usize, Problem> {
    let count = db.write(|connection| {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let count = delete(&transaction)?;
        transaction.commit()?;
        Ok(count)
    })?;
    if count > 0 {
        // Until then the records are only set aside.
        rollup::update(db, bulk)?;
        sleep(PAUSE);
    }
    Ok(count)
}

pub fn back_up(from: &Path, to: &Path) -> Result<(), Problem> {
    if to.exists() {
        return Err(Problem::Taken);
    }
    let unfinished = Path::new(".")
        .join(to)
        .with_added_extension(format!("{}.part", std::process::id()));
    let copied = existing(from).and_then(|connection| {
        // Nobody may read the copy who may not read the database.
        File::create(&unfinished)?.set_permissions(fs::metadata(from)?.permissions())?;
        Ok(connection.execute("VACUUM INTO ?", [unfinished.to_string_lossy()])?)
    });
    let finish = |_| {
        Ok(File::open(&unfinished)?
            .sync_all()
            .and_then(|()| fs::rename(&unfinished, to))?)
    };
    let result = copied.and_then(finish);
    // Nothing is left of it after a success.
    let _ = fs::remove_file(&unfinished);
    result
}
