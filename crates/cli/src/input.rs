//! Records from files that are named on the command line.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use firstink_analysis::{Mapping, read_file};
use firstink_core::Record;

use crate::terminal::printable;

const MAX_FAULTS_SHOWN: usize = 10;

#[derive(Default)]
pub struct Input {
    pub records: Vec<Record>,
    /// Where each of the records stands.
    pub places: Vec<String>,
    /// The rows that are no record, each with its place and the cause.
    pub faults: Vec<String>,
}

impl Input {
    /// `-` is standard input.
    pub fn read(path: &Path, mappings: &[Mapping]) -> Result<Self> {
        let (mut bytes, mut input) = (Vec::new(), Self::default());
        let read = if path == Path::new("-") {
            io::stdin().read_to_end(&mut bytes)
        } else {
            fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let entries = read
            .map_err(|error| anyhow!(error))
            .and_then(|_| read_file(&bytes, &name, mappings).map_err(|cause| anyhow!(cause)));
        for entry in entries.with_context(|| format!("cannot read {}", path.display()))? {
            match entry.record {
                Ok(record) => {
                    input.places.push(entry.place);
                    input.records.push(record);
                }
                Err(cause) => input.faults.push(format!("{}: {cause}", entry.place)),
            }
        }
        Ok(input)
    }

    pub fn print_faults(&self, path: &Path) {
        self.faults
            .iter()
            .take(MAX_FAULTS_SHOWN)
            .for_each(|fault| eprintln!("{}, {}", path.display(), printable(fault)));
    }
}
