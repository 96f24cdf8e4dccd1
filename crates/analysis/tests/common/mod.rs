use firstink_analysis::{Request, join};
use firstink_core::Record;
use serde_json::Value;

pub fn requests(records: impl IntoIterator<Item = Value>) -> Vec<Request> {
    join(records.into_iter().map(|json| Record::from_json(&json).unwrap()).collect())
}
