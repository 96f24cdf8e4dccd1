//! Links that replay a record in the lab.

use firstink_analysis::dashboard::can_be_replayed;
use firstink_core::{Field, Record};

/// A link holds only these fields, so it gives away no id, tenant, route or tag.
const REPLAYED_FIELDS: &[Field] = &[
    Field::Model,
    Field::Outcome,
    Field::FirstContentMs,
    Field::TotalMs,
    Field::GapMaxMs,
    Field::Rhythm,
];

/// The part of a record that a replay needs.
pub fn replayed_part(whole: &Record) -> Record {
    let mut part = Record::default();
    for (field, value) in whole
        .iter()
        .filter(|(field, _)| REPLAYED_FIELDS.contains(field))
    {
        part.set(field, value.clone());
    }
    part
}

/// Returns `None` if the record cannot be replayed.
pub fn replay_link(record: &Record) -> Option<String> {
    if !can_be_replayed(record) {
        return None;
    }
    let json = serde_json::to_string(&replayed_part(record)).ok()?;
    Some(format!(
        "#/lab?record={}",
        js_sys::encode_uri_component(&json)
    ))
}
