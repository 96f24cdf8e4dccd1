//! Deletes records without holding up a collector.

use std::thread::sleep;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use tokio_util::sync::CancellationToken;

use super::database::Database;
use super::joining::Joiner;
use super::records::delete_id;
use crate::engine::Deletion;
use crate::error::ErrorKind;

/// Records are deleted this many at a time, with a pause in which others can write.
const PART_SIZE: usize = 1_000;
const PAUSE: Duration = Duration::from_millis(20);

/// Their joined rows are taken out after this many such parts.
const PARTS_PER_JOIN: usize = 16;

/// How long a reader may keep deleted records in the log before that is an error.
const READER_TIMEOUT: Duration = Duration::from_secs(120);

pub fn delete(db: &Database, joiner: &Joiner, which: Deletion) -> Result<usize, ErrorKind> {
    let join = || joiner.catch_up(db, &CancellationToken::new());
    let mut deleted = 0;
    for part in 0.. {
        let Some(count) = db.change_records(|connection| delete_part(connection, &which, part))?
        else {
            break;
        };
        deleted += count;
        if part % PARTS_PER_JOIN == PARTS_PER_JOIN - 1 {
            join()?;
        }
        sleep(PAUSE);
    }
    join()?;
    Ok(deleted)
}

/// Returns how many records it has deleted. `None` if there was no such part.
fn delete_part(
    connection: &Connection,
    which: &Deletion,
    part: usize,
) -> Result<Option<usize>, ErrorKind> {
    match which {
        Deletion::Ids(ids) => {
            let delete_all = |ids: &[&str]| ids.iter().map(|id| delete_id(connection, id)).sum();
            ids.chunks(PART_SIZE).nth(part).map(delete_all).transpose()
        }
        Deletion::Before(ms) => {
            let old = format!("SELECT seq FROM records WHERE start_ms < ? LIMIT {PART_SIZE}");
            let count =
                connection.execute(&format!("DELETE FROM records WHERE seq IN ({old})"), [ms])?;
            Ok((count > 0).then_some(count))
        }
    }
}

/// The write-ahead log still holds deleted records, and can be emptied only while nobody reads it.
///
/// SQLite would wait for that with the write lock held, and so stall a collector. Here each try fails at once.
pub fn empty_log(db: &Database) -> Result<(), ErrorKind> {
    let connection = db.connect()?;
    connection.busy_timeout(Duration::ZERO)?;
    let checkpoint = |mode: &str| {
        let sql = format!("PRAGMA wal_checkpoint({mode})");
        connection.query_row(&sql, [], |row| row.get::<_, bool>(0))
    };
    let start = Instant::now();
    loop {
        // This copies most of the log without any lock, and leaves little for the next.
        checkpoint("PASSIVE")?;
        let is_busy = checkpoint("TRUNCATE")?;
        if !is_busy {
            return Ok(());
        }
        if start.elapsed() > READER_TIMEOUT {
            return Err(ErrorKind::StillInLog);
        }
        sleep(PAUSE);
    }
}
