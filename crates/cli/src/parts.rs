//! Reads a file of any size in parts that end between two rows.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use encoding_rs::Encoding;
use firstink_formats::FileReader;

use crate::text::decode;

const PART_BYTES: usize = 4 << 20;

pub struct Parts {
    file: File,
    /// What has been read, and not yet handed out.
    rest: Vec<u8>,
    encoding: &'static Encoding,
    is_divisible: Option<bool>,
}

impl Parts {
    /// `-` is standard input. That, and any other pipe, is first copied to a temporary file, since it is read twice.
    pub fn open(path: &Path, encoding: &'static Encoding) -> io::Result<Self> {
        let spooled = |pipe: &mut dyn Read| {
            let mut copy = tempfile::tempfile()?;
            io::copy(pipe, &mut copy)
                .and_then(|_| copy.rewind())
                .map(|()| copy)
        };
        let file = match (path != Path::new("-"))
            .then(|| File::open(path))
            .transpose()?
        {
            Some(file) if file.metadata()?.is_file() => file,
            Some(mut pipe) => spooled(&mut pipe)?,
            None => spooled(&mut io::stdin())?,
        };
        Ok(Self {
            file,
            rest: Vec::new(),
            encoding,
            is_divisible: None,
        })
    }

    /// Starts again, and returns how many bytes there were. A file that grows meanwhile is read no further.
    pub fn rewind(&mut self) -> io::Result<u64> {
        let length = self.file.stream_position()?;
        self.file.rewind().map(|()| length)
    }

    /// `None` at the end, or after `most` bytes of the file.
    pub fn next(&mut self, most: u64) -> io::Result<Option<Vec<u8>>> {
        loop {
            let wanted =
                (most - self.file.stream_position()?).min(PART_BYTES.max(self.rest.len()) as u64);
            if (&self.file).take(wanted).read_to_end(&mut self.rest)? < PART_BYTES {
                return Ok(Some(std::mem::take(&mut self.rest)).filter(|rest| !rest.is_empty()));
            }
            let is_divisible = *self.is_divisible.get_or_insert_with(|| {
                let (start, encoding) = decode(&self.rest, self.encoding);
                encoding.is_ascii_compatible() && FileReader::is_divisible(&start.text)
            });
            if let Some(end) = last_row_end(&self.rest).filter(|_| is_divisible) {
                let rest = self.rest.split_off(end);
                return Ok(Some(std::mem::replace(&mut self.rest, rest)));
            }
        }
    }
}

/// In CSV, a line may end inside quotes. No line of JSON does, whatever its quotes are.
fn last_row_end(bytes: &[u8]) -> Option<usize> {
    let mut is_quoted = bytes.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
    let is_json = bytes
        .split(|&byte| byte == b'\n')
        .take(100)
        .any(|line| line.starts_with(b"{\""));
    let is_end = |&byte: &u8| {
        is_quoted ^= byte == b'"';
        byte == b'\n' && (is_json || !is_quoted)
    };
    bytes.iter().rposition(is_end).map(|at| at + 1)
}
