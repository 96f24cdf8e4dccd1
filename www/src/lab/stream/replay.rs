//! A real answer's rhythm, played again with stand-in text.

use firstink_analysis::dashboard::was_given_up;
use firstink_core::{Field, Outcome};

use super::script::{End, Finish, Script};
use super::tokens::repeatable;
use crate::lab::setup::{Replay, Texts};

pub fn script(replay: &Replay, texts: &Texts) -> Script {
    let record = replay.record();
    let reasoning_text = repeatable(&texts.reasoning);
    let answer_text = repeatable(&texts.answer);
    let mut reasoning_chars = reasoning_text.chars().cycle();
    let mut answer_chars = answer_text.chars().cycle();
    let mut script = Script::default();
    let mut at_ms = 0.0;
    for beat in record.rhythm() {
        at_ms += beat.gap_ms;
        let reads = beat.reads.max(1);
        for read in 0..reads {
            let offset_ms = beat.span_ms * f64::from(read) / f64::from((reads - 1).max(1));
            let reasoning_count = chars_in_read(beat.reasoning_chars, read, reads);
            let answer_count = chars_in_read(beat.content_chars, read, reads);
            let reasoning: String = reasoning_chars.by_ref().take(reasoning_count).collect();
            let answer: String = answer_chars.by_ref().take(answer_count).collect();
            script.push(at_ms + offset_ms, &reasoning, &answer);
        }
        at_ms += beat.span_ms;
    }
    let finish = match record.outcome() {
        None | Some(Outcome::Completed) => Finish::Cut,
        Some(_) if was_given_up(record) => Finish::GaveUp,
        Some(_) => Finish::Failed,
    };
    script.end = Some(End {
        at_ms: record.number(Field::TotalMs).unwrap_or(0.0).max(at_ms),
        finish,
    });
    script
}

/// Spreads `chars` evenly over `reads`, and returns how many fall to the read with this index.
/// Rounding up gives the first read some of the text.
fn chars_in_read(chars: u32, index: u32, reads: u32) -> usize {
    let chars_before = |index: u32| (u64::from(chars) * u64::from(index)).div_ceil(reads.into());
    (chars_before(index + 1) - chars_before(index)) as usize
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn four_thousand_uneven_chunks_come_back_with_their_marks_and_longest_gap() {
        for finish in [Finish::Whole, Finish::Failed] {
            let mut script = Script::default();
            let mut at_ms = 700.0;
            for n in 0..4000_u32 {
                at_ms += f64::from(1 + n * 7919 % 23 + if n == 2500 { 1234 } else { 0 });
                let (reasoning, answer) = match n {
                    ..333 => ("hm ", ""),
                    333..666 => ("", ""),
                    _ => ("", "word "),
                };
                script.push(at_ms, reasoning, answer);
            }
            script.end = Some(End {
                at_ms: at_ms + 2000.0,
                finish,
            });
            let recorded = script.record();
            let replay = Replay::try_from(serde_json::to_value(&recorded).unwrap()).unwrap();
            let replayed = super::script(&replay, &Texts::default()).record();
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
}
