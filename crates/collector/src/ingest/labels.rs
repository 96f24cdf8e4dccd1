//! Keeps a label that holds ids by mistake, or by malice, from swamping every report. A value that
//! there is no room for is stored as `(other)`, and the rest of its record stays as it is.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};

use firstink_core::{Field, Record, Role, Value};

use crate::meters::OTHER;

const HOUR_MS: f64 = 3_600_000.0;
const MAX_TAG_NAMES: usize = 200;

/// Ids are meant to differ from record to record, and a vantage or an outcome is one of a few words.
fn is_unlimited(field: Field) -> bool {
    matches!(field.role(), Role::RecordId | Role::RequestId)
        || matches!(field, Field::Vantage | Field::Outcome)
}

/// Something that has a limited number of different values.
#[derive(Clone, Copy, Debug, Hash)]
enum Label<'a> {
    Field(Field),
    TagNames,
    Tag(&'a str),
}

pub struct Labels {
    seen: Mutex<Seen>,
    /// The surfaces that have an SLO. There is always room for them.
    surfaces: HashSet<String>,
}

/// What each label has had in one hour. Labels and values are known by their hashes.
struct Seen {
    limit: usize,
    hasher: RandomState,
    hour: f64,
    values: HashMap<u64, HashSet<u64>>,
    /// The labels that have run out of room, which has been logged.
    full: HashSet<u64>,
}

impl Labels {
    pub fn new(limit: usize, surfaces: HashSet<String>) -> Self {
        let seen = Mutex::new(Seen {
            limit,
            hasher: RandomState::new(),
            hour: 0.0,
            values: HashMap::new(),
            full: HashSet::new(),
        });
        Self { seen, surfaces }
    }

    /// Replaces each of the record's labels that there is no room for.
    pub fn limit(&self, record: &mut Record, now_ms: f64) {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        seen.advance_to((now_ms / HOUR_MS).floor());
        let mut overflowing = Vec::new();
        for (field, value) in record.iter() {
            let Value::Text(text) = value else { continue };
            let has_slo = field == Field::Surface && self.surfaces.contains(text);
            if !has_slo && !is_unlimited(field) && !seen.admit(Label::Field(field), text) {
                overflowing.push(field);
            }
        }
        for field in overflowing {
            record.set_text(field, OTHER);
        }
        let Some(Value::Map(tags)) = record.remove(Field::Tags) else {
            return;
        };
        let mut kept = Vec::with_capacity(tags.len());
        for (mut name, mut value) in tags {
            if !seen.admit(Label::TagNames, &name) {
                name = OTHER.into();
                value = OTHER.into();
            } else if !seen.admit(Label::Tag(&name), &value) {
                value = OTHER.into();
            }
            if kept.iter().all(|(kept_name, _)| *kept_name != name) {
                kept.push((name, value));
            }
        }
        record.set(Field::Tags, Value::Map(kept));
    }
}

impl Seen {
    fn advance_to(&mut self, hour: f64) {
        if hour > self.hour {
            self.hour = hour;
            self.values.clear();
            self.full.clear();
        }
    }

    /// Whether the value is known, or there is room for it.
    fn admit(&mut self, label: Label, value: &str) -> bool {
        let limit = match label {
            Label::TagNames => MAX_TAG_NAMES,
            _ => self.limit,
        };
        let label_hash = self.hasher.hash_one(label);
        let value_hash = self.hasher.hash_one(value);
        let values = self.values.entry(label_hash).or_default();
        if values.len() < limit {
            values.insert(value_hash);
        }
        let has_room = values.contains(&value_hash);
        if !has_room && self.full.insert(label_hash) {
            let what = match label {
                Label::Field(field) => format!(
                    "`{}` has exceeded {limit} different values (limits.label_values)",
                    field.name()
                ),
                Label::Tag(name) => format!(
                    "the tag {name:?} has exceeded {limit} different values (limits.label_values)"
                ),
                Label::TagNames => format!("`tags` has exceeded {limit} different names"),
            };
            tracing::warn!("{what}; for the rest of this hour, new ones are stored as {OTHER}");
        }
        has_room
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn limited(labels: &Labels, json: serde_json::Value, now_ms: f64) -> serde_json::Value {
        let mut record = Record::from_json(&json).unwrap();
        labels.limit(&mut record, now_ms);
        json!(record)
    }

    #[test]
    fn known_values_pass_and_new_ones_are_other_until_the_next_hour() {
        let labels = Labels::new(2, HashSet::new());
        let record = |id: &str, label: &str| json!({"id": id, "page": label, "tags": {"t": label}, "wait_ms": 5});
        for (sent, stored) in [("a", "a"), ("b", "b"), ("c", OTHER), ("a", "a")] {
            assert_eq!(
                limited(&labels, record(sent, sent), 1.0),
                record(sent, stored)
            );
        }
        assert_eq!(
            limited(&labels, record("c", "c"), HOUR_MS),
            record("c", "c")
        );
    }

    #[test]
    fn tags_with_new_names_become_one() {
        let labels = Labels::new(9, HashSet::new());
        for name in 0..MAX_TAG_NAMES {
            limited(&labels, json!({"tags": {name.to_string(): "x"}}), 1.0);
        }
        assert_eq!(
            limited(
                &labels,
                json!({"tags": {"0": "y", "new": "y", "newer": "y"}}),
                1.0
            ),
            json!({"tags": {"0": "y", OTHER: OTHER}})
        );
    }
}
