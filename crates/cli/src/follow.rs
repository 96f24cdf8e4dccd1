//! Follows a log by its name, whether it is rotated by renaming or by copying and truncating.

use std::fs::{DirEntry, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use same_file::Handle;

const MAX_LINES: usize = 1_000;

/// A longer line is handed over in pieces, none of which will parse.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// A file that was truncated and has grown past its old length shows by its different start.
const HEAD_BYTES: u64 = 256;

pub struct Log {
    path: PathBuf,
    /// The writer goes on writing to a renamed file until it is told to reopen.
    previous: Option<Open>,
    current: Open,
}

impl Log {
    /// Also opens the file that the log was last rotated to, since that may have happened while
    /// nobody was following it.
    pub fn open(path: &Path) -> io::Result<Self> {
        let rotated = latest_rotated(path).and_then(|path| Handle::from_path(path).ok());
        Ok(Self {
            path: path.into(),
            previous: rotated.map(Open::new),
            current: Open::new(Handle::from_path(path)?),
        })
    }

    /// The whole lines that have come since the last call, or the first so many of them.
    pub fn new_lines(&mut self) -> io::Result<Vec<Vec<u8>>> {
        let mut lines = self
            .previous
            .as_mut()
            .map_or(Ok(Vec::new()), Open::new_lines)?;
        lines.extend(self.current.new_lines()?);
        // For a moment during a rotation there is no file with that name.
        if let Some(named) = Handle::from_path(&self.path)
            .ok()
            .filter(|named| lines.is_empty() && *named != self.current.file)
        {
            self.previous = Some(std::mem::replace(&mut self.current, Open::new(named)));
            return self.current.new_lines();
        }
        Ok(lines)
    }
}

/// Finds the newest file beside the log with a name such as `access.log.1` or `access.log-20260131`.
fn latest_rotated(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let log_name = path.file_name()?.to_str()?;
    let is_rotated = |entry: &DirEntry| {
        let name = entry.file_name();
        let suffix = name.to_str().and_then(|name| name.strip_prefix(log_name));
        let number = suffix.and_then(|suffix| suffix.strip_prefix(['.', '-']));
        number.is_some_and(|number| number.replace('-', "").parse::<u64>().is_ok())
    };
    let entries = path.parent()?.read_dir().ok()?.flatten();
    let modified_at = |entry: &DirEntry| entry.metadata().and_then(|it| it.modified()).ok();
    let latest = entries.filter(is_rotated).max_by_key(modified_at)?;
    Some(latest.path())
}

struct Open {
    file: Handle,
    /// The end of the last whole line.
    position: u64,
    head: Vec<u8>,
}

impl Open {
    fn new(file: Handle) -> Self {
        Self {
            file,
            position: 0,
            head: Vec::new(),
        }
    }

    fn new_lines(&mut self) -> io::Result<Vec<Vec<u8>>> {
        let mut file: &File = self.file.as_file();
        let mut head = Vec::new();
        file.rewind()?;
        file.take(HEAD_BYTES).read_to_end(&mut head)?;
        if !head.starts_with(&self.head) || file.metadata()?.len() < self.position {
            self.position = 0;
        }
        self.head = head;
        file.seek(SeekFrom::Start(self.position))?;
        let mut reader = BufReader::new(file);
        let mut lines = Vec::new();
        while lines.len() < MAX_LINES {
            let mut line = Vec::new();
            let length = (&mut reader)
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)? as u64;
            if !line.ends_with(b"\n") && length < MAX_LINE_BYTES {
                break;
            }
            self.position += length;
            lines.push(line);
        }
        Ok(lines)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    #[test]
    fn a_rotation_before_the_start_loses_nothing() {
        for rotated in [
            "access.log.1",
            "access.log-20260131",
            "access.log.2026-01-31",
        ] {
            let dir = tempfile::tempdir().unwrap();
            let write = |name: &str, text: &str| fs::write(dir.path().join(name), text).unwrap();
            write("access.log.2", "older\n");
            let older = File::open(dir.path().join("access.log.2")).unwrap();
            older.set_modified(std::time::UNIX_EPOCH).unwrap();
            write(rotated, "one\n");
            write("access.log", "two\n");
            write("access.log.3.gz", "packed\n");
            write("access.log.bak", "a copy\n");
            let mut log = Log::open(&dir.path().join("access.log")).unwrap();
            assert_eq!(log.new_lines().unwrap().concat(), b"one\ntwo\n");
        }
    }

    #[test]
    fn no_line_is_lost_or_cut_across_either_kind_of_rotation() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("access.log");
        let mut writer = File::create(&path).unwrap();
        let mut log = Log::open(&path).unwrap();
        let mut read = || String::from_utf8(log.new_lines().unwrap().concat()).unwrap();
        writer.write_all(b"one\ntw").unwrap();
        assert_eq!(read(), "one\n");
        fs::rename(&path, dir.path().join("access.log.1")).unwrap();
        assert_eq!(read(), "");
        fs::write(&path, "three\n").unwrap();
        assert_eq!(read(), "three\n");
        writer.write_all(b"o\n").unwrap();
        assert_eq!(read(), "two\n");
        fs::write(&path, "four, after a truncation\n").unwrap();
        assert_eq!(read(), "four, after a truncation\n");
    }
}
