//! What an analysis reads: the database, or files.

use std::path::PathBuf;

use anyhow::Result;
use firstink_analysis::{Diagnosis, Mapping, Query, Request, Row, Slos, diagnose, join, report};
use firstink_store::Store;

use super::DEFAULT_DB;
use crate::input::read_whole;
use crate::settings::{Settings, database};
use crate::terminal::Progress;

#[derive(clap::Args)]
pub struct Source {
    /// Files to read in place of the database, in any format that `firstink import` takes
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What a column of the files means, such as first_token_ms=latency:s. May be repeated
    #[arg(long = "map", value_name = "FIELD=COLUMN", value_delimiter = ',', requires = "files")]
    mappings: Vec<Mapping>,
    /// The SQLite file that holds the records [default: that of --config, or firstink.db]
    #[arg(long, value_name = "PATH", env = "FIRSTINK_DB", value_parser = database)]
    db: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub struct Data {
    pub slos: Slos,
    records: Records,
}

enum Records {
    Stored(Store),
    Read(Vec<Request>),
}

impl Source {
    pub fn open(&self) -> Result<Data> {
        let config = self.settings.read()?;
        let records = match self.files[..] {
            [] => Records::Stored(Progress::follow(Store::open(
                &self.db.clone().or(config.db).unwrap_or_else(|| DEFAULT_DB.into()),
            )?)),
            _ => Records::Read(join(read_whole(&self.files, &self.mappings)?)),
        };
        Ok(Data { slos: config.slo, records })
    }
}

impl Data {
    pub fn report(self, query: &Query) -> Result<Vec<Row>> {
        Ok(match self.records {
            Records::Stored(store) => store.report(query)?,
            Records::Read(requests) => report(query, &requests),
        })
    }

    pub fn diagnose(self, query: &Query) -> Result<Diagnosis> {
        Ok(match self.records {
            Records::Stored(store) => store.diagnose(query)?,
            Records::Read(requests) => diagnose(query, &requests),
        })
    }

    pub fn requests(self, query: &Query) -> Result<Vec<Request>> {
        self.or_stored(|store| Ok(store.requests(query, usize::MAX)?.0))
    }

    pub fn narrow_requests(self, query: &Query) -> Result<Vec<Request>> {
        self.or_stored(|store| store.narrow_requests(query))
    }

    pub fn requests_around(self, id: &str) -> Result<Vec<Request>> {
        self.or_stored(|store| store.requests_around(id))
    }

    fn or_stored(
        self,
        read: impl FnOnce(&Store) -> Result<Vec<Request>, firstink_store::Error>,
    ) -> Result<Vec<Request>> {
        match self.records {
            Records::Stored(store) => Ok(read(&store)?),
            Records::Read(requests) => Ok(requests),
        }
    }
}
