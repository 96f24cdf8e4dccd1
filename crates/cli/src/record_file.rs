//! Records as lines of CSV or of JSON.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use firstink_core::{Field, Record, Value};
use firstink_formats::{escape_controls, text_cell};

#[derive(Clone, Copy, PartialEq)]
pub enum LineFormat {
    /// One JSON object on each line
    Jsonl,
    /// One column for each field; maps and lists as JSON
    Csv,
}

impl LineFormat {
    pub fn header(self) -> io::Result<Vec<u8>> {
        if self == Self::Csv {
            csv_line(Field::ALL.iter().map(|field| field.name().into()))
        } else {
            Ok(Vec::new())
        }
    }

    pub fn line(self, record: &Record) -> io::Result<Vec<u8>> {
        let cell = |&field: &Field| match record.get(field) {
            None => String::new(),
            Some(Value::Text(text)) => text_cell(text),
            Some(value) => escape_controls(&serde_json::json!(value).to_string()).into_owned(),
        };
        match self {
            Self::Csv => csv_line(Field::ALL.iter().map(cell)),
            Self::Jsonl => {
                Ok(format!("{}\n", escape_controls(&serde_json::to_string(record)?)).into())
            }
        }
    }
}

fn csv_line(cells: impl Iterator<Item = String>) -> io::Result<Vec<u8>> {
    let mut line = csv::WriterBuilder::new()
        .buffer_capacity(1024)
        .from_writer(Vec::new());
    line.write_record(cells)?;
    line.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// A file that gets each record in one write, so that it is whole whenever the process ends.
pub struct RecordFile {
    file: File,
    path: PathBuf,
    format: LineFormat,
}

impl RecordFile {
    /// Opens or creates a file, and keeps what it holds already.
    pub fn append_to(path: &Path) -> Result<Self> {
        Self::open(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn open(path: &Path) -> Result<Self> {
        let format = if path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("csv"))
        {
            LineFormat::Csv
        } else {
            LineFormat::Jsonl
        };
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path)?;
        if file.metadata()?.len() == 0 {
            file.write_all(&format.header()?)?;
        } else {
            ensure!(
                starts_as(&file, format)?,
                "it holds something else, or other columns, so rows cannot be added; name a new file"
            );
            end_last_line(&mut file)?;
        }
        Ok(Self {
            file,
            path: path.into(),
            format,
        })
    }

    pub fn add(&mut self, record: &Record) -> io::Result<()> {
        let written = self.file.write_all(&self.format.line(record)?);
        written.map_err(|error| {
            io::Error::other(format!("cannot write {}: {error}", self.path.display()))
        })
    }
}

/// Whether a file's first line is one that we would have written in this format.
fn starts_as(file: &File, format: LineFormat) -> io::Result<bool> {
    let mut line = Vec::new();
    BufReader::new(file).read_until(b'\n', &mut line)?;
    Ok(match format {
        LineFormat::Csv => {
            let without_bom = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            without_bom.trim_ascii() == format.header()?.trim_ascii()
        }
        LineFormat::Jsonl => serde_json::from_slice::<serde_json::Value>(&line)
            .is_ok_and(|record| record["v"].is_number()),
    })
}

/// Adds a line break to a file that does not end in one.
fn end_last_line(file: &mut File) -> io::Result<()> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    if last != *b"\n" {
        file.write_all(b"\n")?;
    }
    Ok(())
}
