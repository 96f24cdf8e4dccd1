//! What can go wrong.

/// What went wrong, and with which database. It holds no password.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct Error {
    name: String,
    problem: Problem,
}

impl Error {
    pub(crate) fn new(name: &str, problem: Problem) -> Self {
        Self {
            name: name.into(),
            problem,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}; give the path of a SQLite file, or clickhouse://HOST:PORT/DATABASE")]
    Address(&'static str),
    #[error("there is no such database; `firstink serve`, `demo` and `import` create one")]
    Absent,
    #[error("this is not a firstink database, and was left as it is")]
    Foreign,
    #[error(
        "a newer firstink wrote this database (schema {found}; this one reads {known}); it was left as it is"
    )]
    Newer { found: u32, known: u32 },
    #[error("a record is damaged: {0}")]
    Damaged(String),
    #[error("a rollup is damaged; `report --exact` does without them")]
    DamagedRollup,
    #[error("a file with this name is there already; a backup replaces none")]
    Taken,
    #[error(
        "only a SQLite file can be copied; for ClickHouse use `firstink export`, or its own backups"
    )]
    NoBackup,
    #[error("cannot reach ClickHouse at {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("ClickHouse at {server} says: {cause}")]
    Refused { server: String, cause: String },
    #[error("the reply is not ClickHouse's; the port must be that of its HTTP interface")]
    Garbled,
    #[error("{0}")]
    Shards(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
}
