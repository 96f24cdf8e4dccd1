//! Reads a file of any size in parts that end between two rows.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use encoding_rs::Encoding;
use firstink_formats::FileReader;

use crate::text::decode;

const PART_BYTES: usize = 4 << 20;

/// A part counts as JSON if one of this many first lines looks like it.
const SAMPLE_LINES: usize = 100;

pub struct Parts {
    file: File,
    /// What has been read, and not yet handed out.
    rest: Vec<u8>,
    encoding: &'static Encoding,
    /// Whether the file may be cut between lines. That is unknown until a whole part has been read.
    can_be_split: Option<bool>,
}

impl Parts {
    /// Opens a file, or standard input for `-`. A pipe is first copied to a temporary file, because
    /// the input is read twice.
    pub fn open(path: &Path, encoding: &'static Encoding) -> io::Result<Self> {
        let file = if path == Path::new("-") {
            copy_to_temporary_file(&mut io::stdin())?
        } else {
            let mut file = File::open(path)?;
            if file.metadata()?.is_file() {
                file
            } else {
                copy_to_temporary_file(&mut file)?
            }
        };
        Ok(Self {
            file,
            rest: Vec::new(),
            encoding,
            can_be_split: None,
        })
    }

    /// Goes back to the start, and returns how many bytes have been read. With that as the limit of
    /// [`Self::next`], a file that grows meanwhile is read no further the second time.
    pub fn rewind(&mut self) -> io::Result<u64> {
        let length = self.file.stream_position()?;
        self.file.rewind()?;
        Ok(length)
    }

    /// Returns `None` at the end of the file, or after its first `max_bytes`.
    pub fn next(&mut self, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
        loop {
            let bytes_left = max_bytes - self.file.stream_position()?;
            // While no row ends, each read doubles the buffer, so that it is searched only a few times.
            let wanted = bytes_left.min(PART_BYTES.max(self.rest.len()) as u64);
            let bytes_read = (&self.file).take(wanted).read_to_end(&mut self.rest)?;
            let is_at_end = bytes_read < PART_BYTES;
            if is_at_end {
                let last_part = std::mem::take(&mut self.rest);
                return Ok(Some(last_part).filter(|part| !part.is_empty()));
            }
            if self.can_be_split()
                && let Some(end) = last_row_end(&self.rest)
            {
                let rest = self.rest.split_off(end);
                let part = std::mem::replace(&mut self.rest, rest);
                return Ok(Some(part));
            }
        }
    }

    fn can_be_split(&mut self) -> bool {
        *self.can_be_split.get_or_insert_with(|| {
            let (start, encoding) = decode(&self.rest, self.encoding);
            encoding.is_ascii_compatible() && FileReader::can_be_split(&start.text)
        })
    }
}

fn copy_to_temporary_file(pipe: &mut dyn Read) -> io::Result<File> {
    let mut copy = tempfile::tempfile()?;
    io::copy(pipe, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

/// The index after the last line break that ends a row. In CSV, a line break inside quotes ends no
/// row. In JSON lines every line break does, whatever the quotes are.
fn last_row_end(bytes: &[u8]) -> Option<usize> {
    let is_json = bytes
        .split(|&byte| byte == b'\n')
        .take(SAMPLE_LINES)
        .any(|line| line.starts_with(b"{\""));
    // The search goes backwards, so it starts with the state at the end of the bytes.
    let quotes = bytes.iter().filter(|&&byte| byte == b'"').count();
    let mut is_quoted = quotes % 2 == 1;
    for (index, &byte) in bytes.iter().enumerate().rev() {
        if byte == b'"' {
            is_quoted = !is_quoted;
        } else if byte == b'\n' && (is_json || !is_quoted) {
            return Some(index + 1);
        }
    }
    None
}
