//! What an analysis reads: the database, or files.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use firstink_analysis::{Mapping, Query, Request, Row, join, report};
use firstink_core::{Field, Outcome, Record};
use firstink_store::Store;

use super::Database;
use crate::input::Input;

#[derive(clap::Args)]
pub struct Source {
    /// Files to read in place of the database, in any format that `firstink import` takes
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What a column of the files means, such as first_token_ms=latency:s. May be repeated
    #[arg(long = "map", value_name = "FIELD=COLUMN", value_delimiter = ',', requires = "files")]
    mappings: Vec<Mapping>,
    #[command(flatten)]
    db: Database,
}

impl Source {
    pub fn report(&self, query: &Query) -> Result<Vec<Row>> {
        Ok(match self.store()? {
            Some(store) => store.report(query)?,
            None => report(query, &self.read_files()?),
        })
    }

    pub fn requests(&self, query: &Query) -> Result<Vec<Request>> {
        self.store()?.map_or_else(|| self.read_files(), |store| Ok(store.requests(query, usize::MAX)?.0))
    }

    pub fn requests_around(&self, id: &str) -> Result<Vec<Request>> {
        self.store()?.map_or_else(|| self.read_files(), |store| Ok(store.requests_around(id)?))
    }

    fn store(&self) -> Result<Option<Store>> {
        Ok(self.files.is_empty().then(|| Store::open(&self.db.path)).transpose()?)
    }

    /// Figures of a part of the rows would mislead, so one bad row stops it. Ids count as in the store.
    fn read_files(&self) -> Result<Vec<Request>> {
        let (mut records, mut known) = (Vec::<Record>::new(), HashMap::new());
        for path in &self.files {
            let input = Input::read(path, &self.mappings)?;
            input.print_faults(path);
            let count = input.faults.len();
            ensure!(
                count == 0,
                "rows of {} that cannot be read: {count}. Mend them, or use `firstink import`, which stores the others",
                path.display()
            );
            for record in input.records {
                let is_abandoned = |record: &Record| record.outcome() == Some(Outcome::Abandoned);
                match *known.entry(record.text(Field::Id).map(str::to_owned)).or_insert(records.len()) {
                    index if index == records.len() => records.push(record),
                    index if is_abandoned(&records[index]) && !is_abandoned(&record) => records[index] = record,
                    _ => {}
                }
            }
        }
        Ok(join(records))
    }
}
