//! What an analysis reads: the database, a collector, or files.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use firstink_analysis::{Request, Rows, Slos, Table, join};
use firstink_collector::Config;
use firstink_store::{Options, Store};
use serde::de::DeserializeOwned;

use super::remote::Remote;
use super::{DEFAULT_DB, Parameters};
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
    #[command(flatten)]
    stored: Stored,
}

/// Where stored records are.
#[derive(clap::Args)]
pub struct Stored {
    /// A SQLite file, or clickhouse://HOST:PORT/DATABASE [default: that of --config, or firstink.db]
    #[arg(long, value_name = "PATH", env = "FIRSTINK_DB", hide_env_values = true)]
    db: Option<PathBuf>,
    /// Ask this collector, with its own SLOs, in the place of a database. A read token goes in FIRSTINK_READ_TOKEN
    #[arg(long, value_name = "URL")]
    collector: Option<String>,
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

impl Stored {
    /// Returns `None` if `--collector` was not given.
    pub(super) fn remote(&self) -> Result<Option<Remote>> {
        self.collector.as_deref().map(Remote::new).transpose()
    }

    pub fn open(&self, options: Options) -> Result<Store> {
        self.open_with(&self.settings.read()?, options)
    }

    fn open_with(&self, config: &Config, options: Options) -> Result<Store> {
        let named = self.db.clone().or(config.db.clone());
        let db = named.unwrap_or_else(|| DEFAULT_DB.into());
        Ok(Store::open_with(db, options)?)
    }
}

impl Source {
    /// Asks the collector's `route` if `--collector` was given, and otherwise runs `analysis` here. The result is the same.
    pub(super) fn analyse<T: DeserializeOwned>(
        &self,
        route: &str,
        parameters: &Parameters,
        analysis: impl FnOnce(Data) -> Result<T>,
    ) -> Result<T> {
        let Some(remote) = self.stored.remote()? else {
            return analysis(self.open()?);
        };
        ensure!(self.files.is_empty(), "give either files or --collector");
        remote.ask(route, parameters)
    }

    fn open(&self) -> Result<Data> {
        let config = self.stored.settings.read()?;
        let records = if self.files.is_empty() {
            Records::Stored(self.stored.open_with(&config, Progress::for_store())?)
        } else {
            Records::Read(join(read_whole(&self.files, &self.reading)?))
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
