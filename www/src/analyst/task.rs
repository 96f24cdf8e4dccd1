//! What the page asks of the worker that analyses dropped files. Both programs include this file.

use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub enum Task {
    /// Add the records of the file whose bytes come with the task. `map` is as for `--map`.
    Read { name: String, map: String },
    /// Return the rows of the file whose bytes come with the task.
    List,
    /// Answer as the collector would.
    Get { route: String, parameters: String },
}
