//! The file, and the connections to it: one that writes, and a new one for each reader.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, TransactionBehavior};
use tempfile::TempDir;

use super::schema;
use crate::engine::{IfMissing, Progress};
use crate::error::ErrorKind;

/// A query joins this many records in memory. With more, their rows must be written first.
pub const MAX_UNWRITTEN: usize = 16_384;

pub struct Database {
    /// The file that the user has named.
    original: PathBuf,
    /// The file that is read, which may be a copy of that.
    path: PathBuf,
    access: Access,
    writer: Mutex<Connection>,
    /// The identities of the file and of its log, as the writer has opened them.
    identities: [Option<Identity>; 2],
}

enum Access {
    ReadWrite,
    /// This process may not write the file, but its log shows that another one does.
    ReadOnly,
    /// Nobody writes the file, and this process may not even leave a log beside it.
    Immutable,
    /// A read-only file that must be upgraded or joined has been copied to this folder.
    Copy(#[expect(dead_code, reason = "removes the copy on drop")] TempDir),
}

impl Database {
    pub fn open(
        path: &Path,
        if_missing: IfMissing,
        progress: &Progress,
    ) -> Result<Self, ErrorKind> {
        let may_create = if_missing == IfMissing::Create;
        if !may_create && !path.exists() {
            return Err(ErrorKind::NotFound);
        }
        let create = if may_create {
            OpenFlags::SQLITE_OPEN_CREATE
        } else {
            OpenFlags::empty()
        };
        let mut writer = connect(path, &Access::ReadWrite, create)?;
        if !may_create && is_read_only(&writer)? {
            drop(writer);
            return Self::open_read_only(path, progress);
        }
        if schema::version(&writer)?.is_none() && !may_create {
            return Err(ErrorKind::ForeignDatabase);
        }
        if may_create {
            writer.pragma_update(None, "journal_mode", "WAL")?;
        }
        schema::configure(&writer)?;
        schema::upgrade(&mut writer, progress)?;
        Ok(Self::new(path, Access::ReadWrite, writer))
    }

    fn open_read_only(path: &Path, progress: &Progress) -> Result<Self, ErrorKind> {
        let access = if log_of(path).exists() {
            Access::ReadOnly
        } else {
            Access::Immutable
        };
        let connection = connect(path, &access, OpenFlags::empty())?;
        schema::version(&connection)?.ok_or(ErrorKind::ForeignDatabase)?;
        if schema::is_current(&connection)? && schema::backlog(&connection)? <= MAX_UNWRITTEN {
            return Ok(Self::new(path, access, connection));
        }
        let folder = TempDir::new()?;
        let copy = folder.path().join("copy.db");
        connection.execute("VACUUM INTO ?", [copy.to_string_lossy()])?;
        Ok(Self {
            original: path.into(),
            access: Access::Copy(folder),
            ..Self::open(&copy, IfMissing::Create, progress)?
        })
    }

    fn new(path: &Path, access: Access, writer: Connection) -> Self {
        Self {
            original: path.into(),
            path: path.into(),
            access,
            writer: Mutex::new(writer),
            identities: identities(path),
        }
    }

    pub fn original(&self) -> &Path {
        &self.original
    }

    /// The size of the file and its log together.
    pub fn bytes(&self) -> u64 {
        let files = [self.path.clone(), log_of(&self.path)];
        let found = files.into_iter().flat_map(fs::metadata);
        found.map(|metadata| metadata.len()).sum()
    }

    /// The name by which another connection can attach it.
    pub fn uri(&self) -> String {
        uri(&self.path, &self.access)
    }

    /// A new connection, in no transaction.
    pub fn connect(&self) -> Result<Connection, ErrorKind> {
        self.check_identity()?;
        let connection = connect(&self.path, &self.access, OpenFlags::empty())?;
        schema::version(&connection)?.ok_or(ErrorKind::ForeignDatabase)?;
        schema::configure(&connection)?;
        Ok(connection)
    }

    /// A connection that sees the database as it is at its first read, until it is dropped.
    pub fn snapshot(&self) -> Result<Connection, ErrorKind> {
        let connection = self.connect()?;
        // It reads most pages only once, so a cache of 4 MB is enough.
        connection.execute_batch("PRAGMA cache_size = -4096; BEGIN")?;
        Ok(connection)
    }

    /// Does `work` in one transaction, which is on disk when this returns.
    pub fn write<T>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, ErrorKind>,
    ) -> Result<T, ErrorKind> {
        let mut writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = work(&transaction)?;
        transaction.commit()?;
        self.check_identity()?;
        Ok(result)
    }

    /// Like [`Self::write`], but fails on a read-only file, since a change to our copy of it would be lost.
    pub fn change_records<T>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, ErrorKind>,
    ) -> Result<T, ErrorKind> {
        match self.access {
            Access::ReadWrite => self.write(work),
            _ => Err(ErrorKind::ReadOnly),
        }
    }

    /// Copies the log into the file, so that the next commit can start it anew.
    pub fn checkpoint(&self) -> Result<(), ErrorKind> {
        let copy = |connection: &Connection| {
            connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))
        };
        copy(&self.connect()?)?;
        // Commits wait only for what they have added meanwhile.
        let writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(copy(&writer)?)
    }

    /// SQLite goes on writing to a file that has been removed, and all of that is lost with the process.
    fn check_identity(&self) -> Result<(), ErrorKind> {
        let mut pairs = self.identities.iter().zip(identities(&self.path));
        let has_moved = pairs.any(|(opened, now)| opened.is_some() && *opened != now);
        if has_moved && matches!(self.access, Access::ReadWrite) {
            return Err(ErrorKind::FileReplaced);
        }
        Ok(())
    }
}

/// A file's device and inode, which tell it from another file that has taken its name.
type Identity = (u64, u64);

fn identities(path: &Path) -> [Option<Identity>; 2] {
    [path.to_owned(), log_of(path)].map(|path| identity(&fs::metadata(path).ok()?))
}

#[cfg(unix)]
fn identity(metadata: &fs::Metadata) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

/// Windows does not let an open file be removed.
#[cfg(not(unix))]
fn identity(_: &fs::Metadata) -> Option<Identity> {
    None
}

fn log_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// Whether the file cannot be written, or the folder that its log would go into.
fn is_read_only(connection: &Connection) -> Result<bool, ErrorKind> {
    if connection.is_readonly(MAIN_DB)? {
        return Ok(true);
    }
    let first_read = connection.pragma_query_value(None, "user_version", |_| Ok(()));
    let code = first_read.err().and_then(|error| error.sqlite_error_code());
    Ok(matches!(
        code,
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)
    ))
}

fn uri(path: &Path, access: &Access) -> String {
    let parameters = match access {
        Access::ReadWrite | Access::Copy(_) => "",
        Access::ReadOnly => "?mode=ro",
        Access::Immutable => "?mode=ro&immutable=1",
    };
    // Joined to `.`, a name such as `:memory:` is a file like any other.
    let path = Path::new(".").join(path);
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    format!("file:{path}{parameters}")
}

fn connect(path: &Path, access: &Access, flags: OpenFlags) -> Result<Connection, ErrorKind> {
    let connection = Connection::open_with_flags(
        uri(path, access),
        flags
            | OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_timeout(Duration::from_secs(5))?;
    Ok(connection)
}
