//! Takes each row of a run, and passes it to the file, the collector and the terminal.

use std::collections::HashSet;
use std::io;

use firstink_core::{Field, Record};
use firstink_net::Outbox;
use firstink_probe::Row;
use indicatif::ProgressBar;

use crate::record_file::RecordFile;
use crate::terminal::printable;

/// After this many different errors, a further one is printed only if it changes what the run does.
const MAX_PRINTED_ERRORS: usize = 10;

pub struct Sink {
    file: Option<RecordFile>,
    outbox: Option<Outbox>,
    printed_errors: HashSet<String>,
    results: RunResults,
}

/// What one run has produced. With `--every`, a sink serves several runs.
#[derive(Default)]
pub struct RunResults {
    pub records: Vec<Record>,
    pub has_refused_model: bool,
}

impl Sink {
    pub fn new(file: Option<RecordFile>, outbox: Option<Outbox>) -> Self {
        Self {
            file,
            outbox,
            printed_errors: HashSet::new(),
            results: RunResults::default(),
        }
    }

    /// If the file cannot be written, the row still goes everywhere else.
    pub fn add(&mut self, row: Row, bar: &ProgressBar) -> io::Result<()> {
        let written = match &mut self.file {
            Some(file) => file.add(&row.record),
            None => Ok(()),
        };
        if let Some(outbox) = &self.outbox {
            outbox.add(&row.record);
        }
        self.print_messages(&row, bar);
        let experiment = row.record.text(Field::Experiment).unwrap_or_default();
        bar.set_message(experiment.to_owned());
        bar.inc(1);
        self.results.has_refused_model |= row.is_model_refused;
        self.results.records.push(row.record);
        written
    }

    pub fn take_results(&mut self) -> RunResults {
        std::mem::take(&mut self.results)
    }

    fn print_messages(&mut self, row: &Row, bar: &ProgressBar) {
        let channel = row.record.text(Field::Channel).unwrap_or_default();
        let may_print_error =
            self.printed_errors.len() < MAX_PRINTED_ERRORS || row.notice.is_some();
        if may_print_error && let Some(message) = &row.error_message {
            let line = format!("{channel}: {message}");
            let is_new = self.printed_errors.insert(line.clone());
            if is_new {
                bar.suspend(|| eprintln!("{line}"));
            }
        }
        if let Some(notice) = &row.notice {
            bar.suspend(|| eprintln!("{channel}: {}", printable(notice)));
        }
    }
}
