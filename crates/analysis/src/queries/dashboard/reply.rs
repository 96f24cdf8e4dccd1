//! What each of the dashboard's routes answers with.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

#[derive(Debug, Serialize, Deserialize)]
pub struct Reply {
    /// Whether there is any record at all, whatever the question.
    pub has_records: bool,
    /// The period in Unix ms, by the clock of whoever has answered.
    pub since_ms: Option<f64>,
    pub until_ms: Option<f64>,
    /// The JSON of the route's own type. `None` if no record matches.
    pub figures: Option<Box<RawValue>>,
}

impl Reply {
    pub fn of(figures: Option<impl Serialize>) -> Self {
        Self {
            has_records: figures.is_some(),
            since_ms: None,
            until_ms: None,
            figures: figures.and_then(|figures| to_raw_value(&figures).ok()),
        }
    }
}
