//! The store's errors.

use firstink_analysis::QueryError;

/// What went wrong, and with which database. Its message never holds a password.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {kind}")]
pub struct Error {
    name: String,
    kind: ErrorKind,
}

impl Error {
    pub(crate) fn new(name: &str, kind: ErrorKind) -> Self {
        Self {
            name: name.into(),
            kind,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ErrorKind {
    #[error("{0}; give the path of a SQLite file, or clickhouse://HOST:PORT/DATABASE")]
    InvalidAddress(&'static str),
    #[error("there is no such database; `firstink serve`, `demo` and `import` create one")]
    NotFound,
    #[error("this is not a firstink database, and was left as it is")]
    ForeignDatabase,
    #[error(
        "a newer firstink wrote this database (schema {found}; this one reads {known}); it was left as it is"
    )]
    NewerSchema { found: u32, known: u32 },
    #[error("a record is damaged: {0}")]
    DamagedRecord(String),
    #[error("this database has schema {0}, which no release wrote; it was left as it is")]
    UnreleasedSchema(u32),
    #[error(
        "the joined rows are damaged; to have them built anew, run this in sqlite3: \
         DELETE FROM blocks; DELETE FROM columns; UPDATE progress SET joined = 0, version = version + 1"
    )]
    DamagedBlock,
    #[error("the file is read-only, or its folder is")]
    ReadOnly,
    #[error(
        "the file or its -wal file has been removed or replaced while it was open; restart firstink"
    )]
    FileReplaced,
    #[error(
        "the records are deleted, but a long read keeps a copy of them in the -wal file; \
         run this again once that read has ended"
    )]
    StillInLog,
    #[error("a file with this name is there already; a backup replaces none")]
    BackupExists,
    #[error(
        "only a SQLite file can be copied; for ClickHouse use `firstink export`, or its own backups"
    )]
    BackupUnsupported,
    #[error("cannot reach ClickHouse at {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("no replica of a shard can be used: {0}")]
    NoReplica(String),
    #[error("ClickHouse at {server} says: {cause}")]
    Refused { server: String, cause: String },
    #[error("the reply is not ClickHouse's; the port must be that of its HTTP interface")]
    InvalidReply,
    #[error("{0}")]
    Shards(String),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
}

impl From<ErrorKind> for QueryError {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Query(error) => error,
            kind => Self::Unreadable(kind.to_string()),
        }
    }
}

impl From<Error> for QueryError {
    fn from(error: Error) -> Self {
        match error.kind {
            ErrorKind::Query(error) => error,
            _ => Self::Unreadable(error.to_string()),
        }
    }
}
