//! Output for a person at a terminal, or for a program.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use firstink_formats::{escape_controls, is_control};
use firstink_store::Options;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::document::Document;
use crate::spreadsheet::{Cells, write_rows};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
    Markdown,
}

/// A command's result. Its JSON is the whole of it.
pub trait Shown: Serialize {
    fn document(&self) -> Document;

    /// The rows of its CSV.
    fn rows(&self) -> Vec<Cells>;
}

impl Format {
    pub fn print(self, result: &impl Shown) -> Result<()> {
        let text = match self {
            Self::Table => result.document().text(),
            Self::Markdown => result.document().markdown(),
            Self::Json => escape_controls(&serde_json::to_string_pretty(result)?).into_owned(),
            Self::Csv => return Ok(write_rows(io::stdout(), &result.rows())?),
        };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}

/// On standard error, if that is a terminal.
pub fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, about {eta} left  {wide_msg}");
    let bar =
        ProgressBar::new(length).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.enable_steady_tick(Duration::from_millis(500));
    bar
}

/// A bar that shows only for long work, and goes when that is done.
pub struct Progress {
    unit: &'static str,
    least: usize,
    bar: Mutex<Option<ProgressBar>>,
}

impl Progress {
    pub fn new(unit: &'static str, least: usize) -> Self {
        Self {
            unit,
            least,
            bar: Mutex::default(),
        }
    }

    /// The options of a store whose long work is shown on a terminal.
    pub fn for_store() -> Options {
        let progress = Self::new("", 50_000);
        Options {
            progress: Arc::new(move |task, done, all| progress.set_task(task, done, all)),
            ..Options::default()
        }
    }

    pub fn set(&self, done: usize, all: usize) {
        self.set_task(self.unit, done, all);
    }

    fn set_task(&self, task: &'static str, done: usize, all: usize) {
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        if all < self.least || done >= all {
            return bar.take().iter().for_each(ProgressBar::finish_and_clear);
        }
        let bar = bar.get_or_insert_with(|| progress(0).with_message(task));
        if bar.length() != Some(all as u64) {
            bar.set_length(all as u64);
        }
        bar.set_position(done as u64);
    }
}

/// Any page can send labels, and a control character in one would steer the terminal.
pub fn printable(label: &str) -> String {
    label
        .chars()
        .map(|c| {
            if is_control(c) {
                c.escape_default().to_string()
            } else {
                c.into()
            }
        })
        .collect()
}
