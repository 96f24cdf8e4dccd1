//! The part of a real answer's record that the lab can play again.

use firstink_analysis::dashboard::{can_be_replayed, was_given_up};
use firstink_core::{Field, Record};
use firstink_www::replay_link::replayed_part;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::words::duration;

// A record beyond these limits would hang the page.
const MAX_READS: f64 = 100_000.0;
const MAX_CHARS: f64 = 500_000.0;
const MAX_MS: f64 = 3_600_000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Replay(Record);

impl TryFrom<Value> for Replay {
    type Error = String;

    fn try_from(json: Value) -> Result<Self, String> {
        let record = Record::from_json(&json).map_err(|error| error.to_string())?;
        record.try_into()
    }
}

impl TryFrom<Record> for Replay {
    type Error = String;

    fn try_from(whole: Record) -> Result<Self, String> {
        if !can_be_replayed(&whole) {
            return Err("the record has no `rhythm`".into());
        }
        let mut reads = 0.0;
        let mut chars = 0.0;
        let mut rhythm_ms = 0.0;
        for beat in whole.rhythm() {
            reads += f64::from(beat.reads);
            chars += f64::from(beat.reasoning_chars) + f64::from(beat.content_chars);
            rhythm_ms += beat.gap_ms + beat.span_ms;
        }
        if reads > MAX_READS || chars > MAX_CHARS {
            return Err(format!(
                "the `rhythm` has over {MAX_READS} reads or {MAX_CHARS} characters"
            ));
        }
        let total_ms = whole.number(Field::TotalMs).unwrap_or(0.0);
        if total_ms.max(rhythm_ms) > MAX_MS {
            return Err("the answer took over an hour".into());
        }
        Ok(Self(replayed_part(&whole)))
    }
}

impl Replay {
    pub fn record(&self) -> &Record {
        &self.0
    }

    /// Sums up the timing, as in "first text 1.30 s, longest gap 40 ms".
    pub fn timing(&self) -> String {
        let time = |field| duration(self.0.number(field));
        let mut parts = Vec::new();
        if !self.0.rhythm().is_empty() {
            parts.push(format!("first text {}", time(Field::FirstContentMs)));
            parts.push(format!("longest gap {}", time(Field::GapMaxMs)));
        }
        if was_given_up(&self.0) {
            parts.push(format!("left after {}", time(Field::TotalMs)));
        }
        parts.join(", ")
    }

    pub fn describe(&self) -> String {
        let model = self.0.text(Field::Model).unwrap_or("An answer");
        format!("{model}: {}", self.timing())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn labels_stay_out_of_the_link() {
        let replay =
            Replay::try_from(json!({"id": "x", "tenant": "acme", "rhythm": [[1, 0, 1, 1, 0]]}))
                .unwrap();
        assert_eq!(
            serde_json::to_value(replay).unwrap(),
            json!({"rhythm": [[1, 0, 1, 1, 0]]})
        );
    }

    #[test]
    fn a_rhythm_that_would_hang_the_page_is_refused() {
        for beat in [
            json!([1, 0, 1, 4e9, 0]),
            json!([1, 0, 4e9, 1, 0]),
            json!([1e12, 0, 1, 1, 0]),
        ] {
            assert!(Replay::try_from(json!({"rhythm": [beat]})).is_err());
        }
    }
}
