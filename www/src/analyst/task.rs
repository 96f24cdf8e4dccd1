//! What the page asks of the worker that analyses dropped files. Both programs include this file.

use firstink_analysis::dashboard::Timings;
use firstink_formats::FileText;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub enum Task {
    /// Add the records of a file. `map` is as for `--map`.
    Read {
        name: String,
        map: String,
        file: FileText<'static>,
    },
    /// Forget the file with this name.
    Remove { name: String },
    /// Choose answers to replay from a file, and keep nothing of it.
    Choose { file: FileText<'static> },
    /// Answer as the collector would.
    Get { route: String, parameters: String },
}

/// The answer to [`Task::Read`].
#[derive(Deserialize, Serialize)]
pub struct RecordCount {
    /// How many records the file has.
    pub all: usize,
    /// How many of them are in no other file.
    pub new: usize,
}

/// The answer to [`Task::Choose`].
#[derive(Deserialize, Serialize)]
pub struct Chosen {
    pub timings: Timings,
    /// How many rows cannot be replayed.
    pub left_out: usize,
    /// Where the first of those rows stands, and why it cannot be replayed.
    pub first_cause: Option<String>,
}
