//! A real answer's rhythm, played again with stand-in text.

use firstink_analysis::dashboard::{can_be_replayed, was_given_up};
use firstink_core::{Field, Outcome, Record};
use firstink_www::replay_link::replayed_part;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::script::{End, Finish, Script};
use super::tokens::repeatable;
use crate::lab::setup::Texts;
use crate::words::duration;

const MAX_READS: f64 = 100_000.0;
const MAX_CHARS: f64 = 500_000.0;
const MAX_MS: f64 = 3_600_000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Replay(Record);

impl TryFrom<Value> for Replay {
    type Error = String;

    fn try_from(json: Value) -> Result<Self, String> {
        Record::from_json(&json)
            .map_err(|error| error.to_string())?
            .try_into()
    }
}

impl TryFrom<Record> for Replay {
    type Error = String;

    fn try_from(whole: Record) -> Result<Self, String> {
        let sum = |of: fn([f64; 5]) -> f64| {
            whole
                .rhythm()
                .iter()
                .map(|beat| of(beat.to_array()))
                .sum::<f64>()
        };
        if !can_be_replayed(&whole) {
            return Err("the record has no `rhythm`".into());
        }
        if sum(|beat| beat[3]) > MAX_READS || sum(|beat| beat[1] + beat[2]) > MAX_CHARS {
            return Err(format!(
                "the `rhythm` has over {MAX_READS} reads or {MAX_CHARS} characters"
            ));
        }
        if sum(|beat| beat[0] + beat[4]).max(whole.number(Field::TotalMs).unwrap_or(0.0)) > MAX_MS {
            return Err("the answer took over an hour".into());
        }
        Ok(Self(replayed_part(&whole)))
    }
}

impl Replay {
    /// Such as "first text 1.30 s, longest gap 40 ms".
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

    pub fn script(&self, texts: &Texts) -> Script {
        let (reasoning, answer) = (repeatable(&texts.reasoning), repeatable(&texts.answer));
        let (mut reasoning, mut answer) = (reasoning.chars().cycle(), answer.chars().cycle());
        let (mut script, mut at_ms) = (Script::default(), 0.0);
        for beat in self.0.rhythm() {
            at_ms += beat.gap_ms;
            let reads = beat.reads.max(1);
            for read in 0..reads {
                // Rounding up gives an entry's first read some of its text.
                let share = |chars: u32| {
                    let up_to =
                        |read: u32| (u64::from(chars) * u64::from(read)).div_ceil(reads.into());
                    (up_to(read + 1) - up_to(read)) as usize
                };
                script.push(
                    at_ms + beat.span_ms * f64::from(read) / f64::from((reads - 1).max(1)),
                    &reasoning
                        .by_ref()
                        .take(share(beat.reasoning_chars))
                        .collect::<String>(),
                    &answer
                        .by_ref()
                        .take(share(beat.content_chars))
                        .collect::<String>(),
                );
            }
            at_ms += beat.span_ms;
        }
        let finish = match self.0.outcome() {
            None | Some(Outcome::Completed) => Finish::Cut,
            Some(_) if was_given_up(&self.0) => Finish::Left,
            Some(_) => Finish::Failed,
        };
        script.end = Some(End {
            at_ms: self.0.number(Field::TotalMs).unwrap_or(0.0).max(at_ms),
            finish,
        });
        script
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn four_thousand_uneven_chunks_come_back_with_their_marks_and_longest_gap() {
        for finish in [Finish::Whole, Finish::Failed] {
            let (mut script, mut at_ms) = (Script::default(), 700.0);
            for n in 0..4000_u32 {
                at_ms += f64::from(1 + n * 7919 % 23 + if n == 2500 { 1234 } else { 0 });
                let (reasoning, answer) =
                    [("hm ", ""), ("", ""), ("", "word ")][(n as usize / 333).min(2)];
                script.push(at_ms, reasoning, answer);
            }
            script.end = Some(End {
                at_ms: at_ms + 2000.0,
                finish,
            });
            let recorded = script.record();
            let replay = Replay::try_from(serde_json::to_value(&recorded).unwrap()).unwrap();
            let replayed = replay.script(&Texts::default()).record();
            for field in [
                Field::FirstTokenMs,
                Field::FirstContentMs,
                Field::GapMaxMs,
                Field::Chunks,
                Field::ContentChars,
            ] {
                assert_eq!(replayed.number(field), recorded.number(field), "{field:?}");
            }
        }
    }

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
