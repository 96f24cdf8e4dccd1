//! Progress bars, and text that is safe to print on a terminal.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use firstink_formats::is_control;
use firstink_store::Options;
use indicatif::{ProgressBar, ProgressStyle};

/// Starts a progress bar on standard error. It is hidden unless that is a terminal.
pub fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, about {eta} left  {wide_msg}");
    let bar =
        ProgressBar::new(length).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.enable_steady_tick(Duration::from_millis(500));
    bar
}

/// A progress bar that appears only for work of at least `min_total` units, and is cleared when the work is done.
pub struct Progress {
    unit: &'static str,
    min_total: usize,
    bar: Mutex<Option<ProgressBar>>,
}

impl Progress {
    pub fn new(unit: &'static str, min_total: usize) -> Self {
        Self {
            unit,
            min_total,
            bar: Mutex::default(),
        }
    }

    /// Returns options with which a store shows its long work on the terminal.
    pub fn for_store() -> Options {
        let progress = Self::new("", 50_000);
        Options {
            progress: Arc::new(move |task, done, total| progress.set_task(task, done, total)),
            ..Options::default()
        }
    }

    pub fn set(&self, done: usize, total: usize) {
        self.set_task(self.unit, done, total);
    }

    fn set_task(&self, task: &'static str, done: usize, total: usize) {
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        if total < self.min_total || done >= total {
            if let Some(bar) = bar.take() {
                bar.finish_and_clear();
            }
            return;
        }
        let bar = bar.get_or_insert_with(|| progress(0).with_message(task));
        if bar.length() != Some(total as u64) {
            bar.set_length(total as u64);
        }
        bar.set_position(done as u64);
    }
}

/// Escapes control characters. Any page can send labels, and such a character in one could control the terminal.
pub fn printable(label: &str) -> String {
    let mut text = String::new();
    for character in label.chars() {
        if is_control(character) {
            text.extend(character.escape_default());
        } else {
            text.push(character);
        }
    }
    text
}
