//! Records from files that are named on the command line.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use firstink_analysis::{Mapping, distinct, read_file};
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
    pub fn read(path: &Path, mappings: &[Mapping]) -> Result<Self> {
        let (name, mut input) = (path.file_stem().unwrap_or_default().to_string_lossy(), Self::default());
        let entries = bytes(path).and_then(|bytes| read_file(&bytes, &name, mappings).map_err(|cause| anyhow!(cause)));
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

/// `-` is standard input.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    if path != Path::new("-") {
        return Ok(fs::read(path)?);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Each record once. Figures of a part of the rows would mislead, so one bad row stops it.
pub fn read_whole(paths: &[PathBuf], mappings: &[Mapping]) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for path in paths {
        let input = Input::read(path, mappings)?;
        input.print_faults(path);
        let count = input.faults.len();
        ensure!(
            count == 0,
            "rows of {} that cannot be read: {count}. Mend them, or use `firstink import`, which stores the others",
            path.display()
        );
        records.extend(input.records);
    }
    Ok(distinct(records))
}
