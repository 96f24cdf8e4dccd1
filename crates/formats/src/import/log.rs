//! A file that is still being written.

use std::collections::HashMap;

use firstink_core::{Field, Record};
use sha2::{Digest, Sha256};

use super::{documents, finish, hex, json};
use crate::FileText;

const RECENT_LINES: usize = 100_000;

/// Reads a file that is still being written, from its first line on.
#[derive(Default)]
pub struct LogReader {
    /// How often each of the recent lines has come.
    seen: HashMap<String, usize>,
}

impl LogReader {
    /// Reads the next line.
    pub fn read(&mut self, line: &FileText) -> Result<Record, String> {
        let record = json::own_or_nginx(&documents::parse_line(&line.text)?)?;
        finish(record, line, |record| self.id(record))
    }

    /// A log grows, so an id from the file's hash would store its lines again at each import. Equal
    /// lines have the same time, and so stand close together.
    pub(super) fn id(&mut self, record: &Record) -> String {
        if self.seen.len() >= RECENT_LINES {
            self.seen.clear();
        }
        let json = serde_json::to_vec(record).unwrap_or_default();
        let hash = hex(Sha256::new_with_prefix(json));
        let repeats = self.seen.entry(hash.clone());
        let repeats = repeats.and_modify(|count| *count += 1).or_default();
        format!("log-{hash}-{repeats}")
    }
}

/// Whether the record is from a server's log, such as a line of nginx's.
pub(super) fn is_logged(record: &Record) -> bool {
    firstink_analysis::is_on_the_way(record) && record.get(Field::Time).is_some()
}
