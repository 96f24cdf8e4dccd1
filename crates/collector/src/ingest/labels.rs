//! Keeps a label that holds ids by mistake, or by malice, from swamping every report.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};

use firstink_core::{Field, Record, Value};

const HOUR_MS: f64 = 3_600_000.0;
const MAX_TAG_NAMES: usize = 200;

/// Texts that are meant to differ from record to record.
const IDS: &[Field] = &[
    Field::Id,
    Field::RequestId,
    Field::UpstreamId,
    Field::ResponseId,
    Field::TraceId,
    Field::TurnId,
    Field::VisitId,
    Field::SpanId,
    Field::ParentSpanId,
];

/// The hashes of the values that each label has had in this hour.
pub struct Labels {
    most: usize,
    hasher: RandomState,
    seen: Mutex<(f64, HashMap<u64, HashSet<u64>>)>,
}

impl Labels {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            hasher: RandomState::new(),
            seen: Mutex::default(),
        }
    }

    /// A record that is refused uses up nothing.
    pub fn admit(&self, record: &Record, now_ms: f64) -> Result<(), String> {
        // A label is its field and a tag's name. `Tags` without a name stands for the tags' names.
        let mut labels = Vec::new();
        for (field, value) in record.iter() {
            match value {
                Value::Text(text) if !IDS.contains(&field) => labels.push((field, None, text)),
                Value::Map(tags) if field == Field::Tags => {
                    labels.extend(
                        tags.iter().flat_map(|(name, text)| {
                            [(field, None, name), (field, Some(name), text)]
                        }),
                    );
                }
                _ => {}
            }
        }
        let hashed = labels.iter().map(|&(field, tag, text)| {
            (
                self.hasher.hash_one((field, tag)),
                self.hasher.hash_one(text),
            )
        });
        let (hour, seen) = &mut *self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let now = (now_ms / HOUR_MS).floor();
        if now > *hour {
            (*hour, *seen) = (now, HashMap::new());
        }
        for ((label, value), &(field, tag, _)) in hashed.clone().zip(&labels) {
            let most = if (field, tag) == (Field::Tags, None) {
                MAX_TAG_NAMES
            } else {
                self.most
            };
            if seen
                .get(&label)
                .is_some_and(|values| values.len() >= most && !values.contains(&value))
            {
                return Err(match (field, tag) {
                    (Field::Tags, None) => {
                        format!("`tags` has had {most} names in this hour, and takes no new one")
                    }
                    (Field::Tags, _) => {
                        format!(
                            "a tag has had limits.label_values, {most} values, in this hour, and takes no new one"
                        )
                    }
                    _ => format!(
                        "`{}` has had limits.label_values, {most} values, in this hour, and takes no new one",
                        field.name()
                    ),
                });
            }
        }
        for (label, value) in hashed {
            seen.entry(label).or_default().insert(value);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn known_values_pass_and_new_ones_wait_for_the_next_hour() {
        let labels = Labels::new(2);
        let admit = |page: &str, ms| {
            labels
                .admit(
                    &Record::from_json(&json!({"id": page, "page": page})).unwrap(),
                    ms,
                )
                .is_ok()
        };
        assert_eq!(
            ["a", "b", "c", "a"].map(|page| admit(page, 1.0)),
            [true, true, false, true]
        );
        assert!(admit("c", HOUR_MS));
    }
}
