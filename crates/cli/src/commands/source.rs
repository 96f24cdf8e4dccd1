//! What an analysis reads: the database, or files.

use std::path::PathBuf;

use anyhow::Result;
use firstink_analysis::{Request, Rows, Slos, Table, join};
use firstink_store::Store;

use super::DEFAULT_DB;
use crate::input::{Reading, read_whole};
use crate::settings::Settings;
use crate::terminal::Progress;

#[derive(clap::Args)]
pub struct Source {
    /// Files to read in place of the database, in any format that `firstink import` takes
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// A SQLite file, or clickhouse://HOST:PORT/DATABASE [default: that of --config, or firstink.db]
    #[arg(long, value_name = "PATH", env = "FIRSTINK_DB", hide_env_values = true)]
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
            [] => {
                let db = self
                    .db
                    .clone()
                    .or(config.db)
                    .unwrap_or_else(|| DEFAULT_DB.into());
                Records::Stored(Store::open_with(db, Progress::for_store())?)
            }
            _ => Records::Read(join(read_whole(&self.files, &self.reading)?)),
        };
        Ok(Data {
            slos: config.slo,
            records,
        })
    }
}

impl Data {
    /// The joined rows, which every analysis reads.
    pub fn table(&self) -> Result<Box<dyn Table>> {
        Ok(match &self.records {
            Records::Stored(store) => store.table()?,
            Records::Read(requests) => Box::new(Rows::of(requests)),
        })
    }

    pub fn requests_around(self, id: &str) -> Result<Vec<Request>> {
        Ok(match self.records {
            Records::Stored(store) => store.requests_around(id)?,
            Records::Read(requests) => requests,
        })
    }
}
