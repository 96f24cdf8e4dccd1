//! What an analysis reads: the database, or files.

use std::path::PathBuf;

use anyhow::Result;
use firstink_analysis::{
    Budget, Checked, Diagnosis, Estimates, Query, Request, Row, SloStanding, Slos, diagnose,
    estimate, join, report, slo_standings,
};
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
            [] => Records::Stored(Progress::follow(Store::open(
                self.db
                    .clone()
                    .or(config.db)
                    .unwrap_or_else(|| DEFAULT_DB.into()),
            )?)),
            _ => Records::Read(join(read_whole(&self.files, &self.reading)?)),
        };
        Ok(Data {
            slos: config.slo,
            records,
        })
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

    pub fn check(
        self,
        query: &Query,
        budgets: &[Budget],
        min_n: Option<usize>,
    ) -> Result<Vec<Checked>> {
        Ok(match self.records {
            Records::Stored(store) => store.check(query, budgets, min_n)?,
            Records::Read(requests) => budgets
                .iter()
                .map(|budget| budget.check(query, &requests, min_n))
                .collect(),
        })
    }

    pub fn slo_standings(self, query: &Query) -> Result<Vec<SloStanding>> {
        Ok(match self.records {
            Records::Stored(store) => store.slos(query)?,
            Records::Read(requests) => slo_standings(query, &requests),
        })
    }

    pub fn estimate(self, query: &Query) -> Result<Estimates> {
        Ok(match self.records {
            Records::Stored(store) => store.estimate(query)??,
            Records::Read(requests) => estimate(query, &requests)?,
        })
    }

    pub fn requests_around(self, id: &str) -> Result<Vec<Request>> {
        Ok(match self.records {
            Records::Stored(store) => store.requests_around(id)?,
            Records::Read(requests) => requests,
        })
    }
}
