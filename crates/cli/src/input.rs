//! Records from files that are named on the command line.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8};
use firstink_analysis::distinct;
use firstink_core::Record;
use firstink_formats::{FileReader, Mapping};
use firstink_store::Store;

use crate::parts::Parts;
use crate::terminal::{Progress, printable};
use crate::text::{decode, parse_encoding};

const MAX_FAULTS_SHOWN: usize = 10;

/// How to read files that do not say it themselves.
#[derive(Default, clap::Args)]
pub struct Reading {
    /// What a column or a key of the files means, such as first_token_ms=timing.first:s. May be repeated
    #[arg(
        long = "map",
        value_name = "FIELD=COLUMN",
        value_delimiter = ',',
        requires = "files"
    )]
    mappings: Vec<Mapping>,
    /// The encoding of files without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding, requires = "files")]
    encoding: Option<&'static Encoding>,
}

/// One file, which is read a part at a time.
pub struct Input<'a> {
    path: &'a Path,
    parts: Parts,
    reader: FileReader<'a>,
    encoding: &'static Encoding,
    bytes_read: u64,
    /// The length of the file in the first pass. What has been added since is not read.
    total_bytes: u64,
    progress: Progress,
    /// How many rows have been left out.
    pub faults: usize,
    first_faults: Vec<String>,
}

impl<'a> Input<'a> {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &'a Path, reading: &'a Reading) -> Result<Self> {
        refuse_address(path)?;
        Self::open_and_scan(path, reading)
            .with_context(|| format!("cannot read {}", path.display()))
    }

    /// Makes the first pass over the file, in which the reader learns its hash and its format.
    fn open_and_scan(path: &'a Path, reading: &'a Reading) -> Result<Self> {
        let name = path
            .file_stem()
            .and_then(|name| name.to_str())
            .unwrap_or_default();
        let mut encoding = reading.encoding.unwrap_or(UTF_8);
        let mut parts = Parts::open(path, encoding)?;
        let mut reader = FileReader::new(name, &reading.mappings);
        while let Some(part) = parts.next(u64::MAX)? {
            let (text, detected_encoding) = decode(&part, encoding);
            // Only the first part has the byte-order mark, so its encoding is kept for the others.
            encoding = detected_encoding;
            reader.scan(&part, &text)?;
        }
        let total_bytes = parts.rewind()?;
        Ok(Self {
            path,
            parts,
            reader,
            encoding,
            bytes_read: 0,
            total_bytes,
            progress: Progress::new("MB", 20),
            faults: 0,
            first_faults: Vec::new(),
        })
    }

    /// The records of the next part, each with its place in the file, such as "line 7".
    pub fn next_part(&mut self) -> Result<Option<Vec<(String, Record)>>> {
        let cannot_read = || format!("cannot read {}", self.path.display());
        let Some(part) = self
            .parts
            .next(self.total_bytes)
            .with_context(cannot_read)?
        else {
            return Ok(None);
        };
        let (text, _) = decode(&part, self.encoding);
        let entries = self.reader.read(&text).with_context(cannot_read)?;
        self.bytes_read += part.len() as u64;
        self.progress
            .set(megabytes(self.bytes_read), megabytes(self.total_bytes));
        let mut records = Vec::new();
        for entry in entries {
            match entry.record {
                Ok(record) => records.push((entry.place, record)),
                Err(error) => self.leave_out(&entry.place, &error.to_string()),
            }
        }
        Ok(Some(records))
    }

    pub fn leave_out(&mut self, place: &str, cause: &str) {
        self.faults += 1;
        if self.faults <= MAX_FAULTS_SHOWN {
            self.first_faults
                .push(printable(&format!("{place}: {cause}")));
        }
    }

    pub fn print_faults(&self) {
        for fault in &self.first_faults {
            eprintln!("{}, {fault}", self.path.display());
        }
    }
}

fn megabytes(bytes: u64) -> usize {
    (bytes >> 20) as usize
}

/// Refuses a database's address in the place of a file. The error does not quote the address,
/// because it may hold a password.
pub fn refuse_address(path: &Path) -> Result<()> {
    ensure!(
        !Store::is_address(path),
        "a FILE is a path; a database's address goes after --db"
    );
    Ok(())
}

/// Reads a whole file, or standard input for `-`.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    if path != Path::new("-") {
        return Ok(fs::read(path)?);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads all files, and returns each record once. One bad row is an error, because figures from only
/// some of the rows would mislead.
pub fn read_whole(paths: &[PathBuf], reading: &Reading) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for path in paths {
        let mut input = Input::open(path, reading)?;
        let count_before = records.len();
        while let Some(part) = input.next_part()? {
            records.extend(part.into_iter().map(|(_, record)| record));
        }
        input.print_faults();
        ensure!(
            input.faults == 0,
            "rows of {} that cannot be read: {}. Mend them, or use `firstink import`, which stores the others",
            path.display(),
            input.faults
        );
        if records.len() == count_before {
            eprintln!("{} holds no record.", path.display());
        }
    }
    Ok(distinct(records))
}
