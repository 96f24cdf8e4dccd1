//! Records as lines of CSV or of JSON.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use firstink_core::{Field, Record, Value};
use firstink_formats::{escape_controls, text_cell};

#[derive(Clone, Copy, PartialEq)]
pub enum Lines {
    /// One JSON object on each line
    Jsonl,
    /// One column for each field; maps and lists as JSON
    Csv,
}

impl Lines {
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
    lines: Lines,
}

impl RecordFile {
    /// What the file holds already is kept.
    pub fn append_to(path: &Path) -> Result<Self> {
        Self::open(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn open(path: &Path) -> Result<Self> {
        let lines = if path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("csv"))
        {
            Lines::Csv
        } else {
            Lines::Jsonl
        };
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let (mut file, header) = (
            File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(path)?,
            lines.header()?,
        );
        if file.metadata()?.len() == 0 {
            file.write_all(&header)?;
        } else {
            let (mut first, mut last) = (Vec::new(), [0]);
            BufReader::new(&file).read_until(b'\n', &mut first)?;
            let is_ours = match lines {
                Lines::Csv => {
                    first
                        .strip_prefix("\u{feff}".as_bytes())
                        .unwrap_or(&first)
                        .trim_ascii()
                        == header.trim_ascii()
                }
                Lines::Jsonl => serde_json::from_slice::<serde_json::Value>(&first)
                    .is_ok_and(|it| it["v"].is_number()),
            };
            ensure!(
                is_ours,
                "it holds something else, or other columns, so rows cannot be added; name a new file"
            );
            file.seek(SeekFrom::End(-1))
                .and_then(|_| file.read_exact(&mut last))?;
            file.write_all(if last == *b"\n" { b"" } else { b"\n" })?;
        }
        Ok(Self {
            file,
            path: path.into(),
            lines,
        })
    }

    pub fn add(&mut self, record: &Record) -> io::Result<()> {
        let written = self.file.write_all(&self.lines.line(record)?);
        written.map_err(|error| {
            io::Error::other(format!("cannot write {}: {error}", self.path.display()))
        })
    }
}
