//! Copies a database so that nothing is left behind, however the process ends.
//!
//! On Linux, a file can be made without a name and be given one when it is whole. SQLite writes only
//! to a file that has a name. So SQLite gets a file whose name is removed once it is open, and the contents
//! are then moved from that file into the final one.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use rusqlite::Connection;
use tempfile::NamedTempFile;

use super::database::Database;
use crate::error::ErrorKind;

/// The copy is moved this many bytes at a time, so it never takes much more room than its own size.
const CHUNK_BYTES: u64 = 64 << 20;

pub fn write(db: &Database, to: &Path) -> Result<(), ErrorKind> {
    if to.exists() {
        return Err(ErrorKind::BackupExists);
    }
    let to = Path::new(".").join(to);
    let copy = nameless_copy(db, to.parent().unwrap_or(&to))?;
    let mut file = AtomicWriteFile::open(&to)?;
    // Nobody may read the copy who may not read the database.
    file.set_permissions(fs::metadata(db.original())?.permissions())?;
    move_contents(copy, file.as_file_mut())?;
    Ok(file.commit()?)
}

fn nameless_copy(db: &Database, folder: &Path) -> Result<File, ErrorKind> {
    let (file, name) = NamedTempFile::new_in(folder)?.into_parts();
    let mut copy = Connection::open(&name)?;
    copy.execute_batch(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536",
    )?;
    // Windows keeps the name of an open file, and removes it when `name` is dropped.
    #[cfg(unix)]
    name.close()?;
    copy.execute("ATTACH ? AS source", [db.uri()])?;
    let transaction = copy.transaction()?;
    copy_tables(&transaction)?;
    transaction.commit()?;
    Ok(file)
}

/// This is what `VACUUM INTO` does, which would leave a journal with a name. The copy has no free pages.
fn copy_tables(copy: &Connection) -> Result<(), ErrorKind> {
    let texts = |sql: &str| -> Result<Vec<String>, ErrorKind> {
        let mut statement = copy.prepare(sql)?;
        let texts = statement.query_map([], |row| row.get(0))?;
        Ok(texts.collect::<Result<_, _>>()?)
    };
    let own_objects = "FROM source.sqlite_schema WHERE name NOT LIKE 'sqlite_%'";
    for definition in texts(&format!("SELECT sql {own_objects} ORDER BY rowid"))? {
        copy.execute_batch(&definition)?;
    }
    let insert = r#"format('INSERT INTO main."%w" SELECT * FROM source."%w"', name, name)"#;
    for statement in texts(&format!("SELECT {insert} {own_objects} AND type = 'table'"))? {
        copy.execute_batch(&statement)?;
    }
    copy.execute_batch(
        "DELETE FROM main.sqlite_sequence; INSERT INTO main.sqlite_sequence SELECT * FROM source.sqlite_sequence",
    )?;
    for name in ["application_id", "user_version"] {
        let value: i64 = copy.pragma_query_value(Some("source"), name, |row| row.get(0))?;
        copy.pragma_update(None, name, value)?;
    }
    Ok(())
}

/// Moves the last chunk first, since only the end of a file can be given back to the file system.
fn move_contents(mut from: File, to: &mut File) -> io::Result<()> {
    let mut left = from.metadata()?.len();
    while left > 0 {
        left = left.saturating_sub(CHUNK_BYTES);
        from.seek(SeekFrom::Start(left))?;
        to.seek(SeekFrom::Start(left))?;
        io::copy(&mut from, to)?;
        from.set_len(left)?;
    }
    Ok(())
}
