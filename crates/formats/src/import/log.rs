//! Reads a log line by line, and gives each line an id that stays the same while the log grows.

use std::collections::HashMap;

use firstink_core::{Field, Record};
use sha2::{Digest, Sha256};

use super::error::ImportError;
use super::finish::{finish, short_hex};
use super::{documents, json_file};
use crate::file_text::FileText;

const MAX_RECENT_LINES: usize = 100_000;

/// Reads a file that is still being written, from its first line on.
#[derive(Default)]
pub struct LogReader {
    /// How often each of the recent lines has come.
    seen: HashMap<String, usize>,
}

impl LogReader {
    /// Reads the next line. Only the CLI follows a log, so the error is a message with its advice.
    pub fn read(&mut self, line: &FileText) -> Result<Record, String> {
        let record = json_file::read_own_or_nginx(&documents::parse_line(&line.text)?)?;
        finish(record, line, |record| self.id(record))
            .map_err(|cause| ImportError::from(cause).to_string())
    }

    /// Makes an id from the record's own hash, and from how often that has come before. An id from
    /// the file's hash would change as the log grows, and each import would store the lines again.
    /// Equal lines have the same time and so stand close together, so only recent ones are kept.
    pub(super) fn id(&mut self, record: &Record) -> String {
        if self.seen.len() >= MAX_RECENT_LINES {
            self.seen.clear();
        }
        let json = serde_json::to_vec(record).unwrap_or_default();
        let hash = short_hex(Sha256::new_with_prefix(json));
        let times_seen = self.seen.entry(hash.clone()).or_default();
        let id = format!("log-{hash}-{times_seen}");
        *times_seen += 1;
        id
    }
}

/// Whether the record is from a server's log, such as a line of nginx's.
pub(super) fn is_from_server_log(record: &Record) -> bool {
    firstink_analysis::is_intermediary(record) && record.get(Field::Time).is_some()
}
