//! Records from files that are named on the command line.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use encoding_rs::{Encoding, UTF_8};
use firstink_analysis::distinct;
use firstink_core::Record;
use firstink_formats::{Entry, FileReader, Mapping};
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
    bytes: u64,
    progress: Progress,
    /// How many rows are no record.
    pub faults: usize,
    first_faults: Vec<String>,
}

impl<'a> Input<'a> {
    /// `-` is standard input.
    pub fn open(path: &'a Path, reading: &'a Reading) -> Result<Self> {
        refuse_address(path)?;
        let open = || {
            let name = path
                .file_stem()
                .and_then(|name| name.to_str())
                .unwrap_or_default();
            let mut encoding = reading.encoding.unwrap_or(UTF_8);
            let mut parts = Parts::open(path, encoding)?;
            let mut reader = FileReader::new(name, &reading.mappings);
            while let Some(part) = parts.next(u64::MAX)? {
                let (text, used) = decode(&part, encoding);
                // Only the first part has the byte-order mark.
                encoding = used;
                reader.survey(&part, &text).map_err(Error::msg)?;
            }
            let bytes = parts.rewind()?;
            anyhow::Ok(Self {
                path,
                parts,
                reader,
                encoding,
                bytes_read: 0,
                bytes,
                progress: Progress::new("MB", 20),
                faults: 0,
                first_faults: Vec::new(),
            })
        };
        open().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Each record with where it stands.
    pub fn next_part(&mut self) -> Result<Option<Vec<(String, Record)>>> {
        let cannot = || format!("cannot read {}", self.path.display());
        let Some(part) = self.parts.next(self.bytes).with_context(cannot)? else {
            return Ok(None);
        };
        let (text, _) = decode(&part, self.encoding);
        let entries = self
            .reader
            .read(&text)
            .map_err(Error::msg)
            .with_context(cannot)?;
        self.bytes_read += part.len() as u64;
        self.progress.set(
            (self.bytes_read >> 20) as usize,
            (self.bytes >> 20) as usize,
        );
        let keep = |entry: Entry| match entry.record {
            Ok(record) => Some((entry.place, record)),
            Err(cause) => {
                self.leave_out(&entry.place, &cause);
                None
            }
        };
        Ok(Some(entries.into_iter().filter_map(keep).collect()))
    }

    pub fn leave_out(&mut self, place: &str, cause: &str) {
        self.faults += 1;
        self.first_faults.extend(
            (self.faults <= MAX_FAULTS_SHOWN).then(|| printable(&format!("{place}: {cause}"))),
        );
    }

    pub fn print_faults(&self) {
        self.first_faults
            .iter()
            .for_each(|fault| eprintln!("{}, {fault}", self.path.display()));
    }
}

/// Without quoting it, since it may hold a password.
pub fn refuse_address(path: &Path) -> Result<()> {
    ensure!(
        !Store::is_address(path),
        "a FILE is a path; a database's address goes after --db"
    );
    Ok(())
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
