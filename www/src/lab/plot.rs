//! The geometry of the lab's timeline. It draws the stream itself, before any strategy.
//! Paths are in a box of 100 by 100.

use std::fmt::Write;

use firstink_core::{Pace, Reader, STALL_MS};

use super::stream::{Finish, Script};
use crate::timeline::{Axis, Stretch, phases};

/// The pace of `Pace::default`.
const USUAL_WORDS_PER_MINUTE: f64 = 250.0;

/// Points nearer than this are one, even on a wide screen.
const FINEST: f64 = 0.04;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plot {
    pub stalls: Vec<Stretch>,
    pub starved: Vec<Stretch>,
    /// A tick for each chunk without answer text, and for each with some.
    pub ticks: [String; 2],
    /// How much text has come, and how much of it has been read.
    pub arrived: String,
    pub read: String,
}

pub fn phases_of(script: &Script) -> Vec<Stretch> {
    let thinking_ms = script
        .hidden_from_ms
        .or(script.chunks.first().map(|chunk| chunk.at_ms));
    phases(thinking_ms, script.first_answer_ms(), script.last_ms())
}

impl Plot {
    pub fn of(script: &Script, axis: Axis, words_per_minute: u32) -> Self {
        let slowness = USUAL_WORDS_PER_MINUTE / f64::from(words_per_minute);
        let reading_ms = |text: &str| {
            text.chars()
                .map(|it| Pace::default().ms_for(it))
                .sum::<f64>()
                * slowness
        };
        let whole_ms = reading_ms(&script.answer).max(1.0);
        let point = |at_ms: f64, text_ms: f64| {
            format!(
                "{:.2} {:.1}",
                axis.percent(at_ms),
                100.0 - 96.0 * text_ms / whole_ms
            )
        };

        let mut plot = Self {
            arrived: "M0 100".into(),
            ..Self::default()
        };
        let (mut reader, mut arrived_ms, mut last_x) = (Reader::default(), 0.0, [f64::MIN; 2]);
        for (index, chunk) in script.chunks.iter().enumerate() {
            plot.add_silence(script, index, &reader, chunk.at_ms);
            let (answer, x) = (script.texts(index).1, axis.percent(chunk.at_ms));
            let kind = usize::from(!answer.is_empty());
            if kind == 1 {
                if let Some(hunger) = plot.starved.last().filter(|it| it.to_ms == chunk.at_ms) {
                    plot.read += &format!("L{}H{x:.2}", point(hunger.from_ms, arrived_ms));
                } else if arrived_ms == 0.0 {
                    plot.read = format!("M{}", point(chunk.at_ms, 0.0));
                }
                reader.supply(chunk.at_ms, reading_ms(answer));
                arrived_ms += reading_ms(answer);
            }
            let is_before_silence = script
                .chunks
                .get(index + 1)
                .is_none_or(|next| axis.percent(next.at_ms) - x >= FINEST);
            if x - last_x[kind] >= FINEST || is_before_silence {
                last_x[kind] = x;
                let _ = write!(plot.ticks[kind], "M{x:.2} 20V80");
                let _ = write!(plot.arrived, "H{x:.2}L{}", point(chunk.at_ms, arrived_ms));
            }
        }
        if let Some(first_ms) = script.first_answer_ms() {
            // Apart from the starved stretches, the reader never stops.
            let done_ms = first_ms + reader.starved_ms(None).unwrap_or(0.0) + arrived_ms;
            plot.read += &format!(
                "L{}H{:.2}",
                point(done_ms, arrived_ms),
                axis.percent(done_ms).max(100.0)
            );
        }
        if let Some(end) = script
            .end
            .filter(|end| matches!(end.finish, Finish::Failed | Finish::Left))
        {
            plot.add_silence(script, script.chunks.len(), &reader, end.at_ms);
        }
        plot.arrived += "H100V100Z";
        plot
    }

    pub fn starved_ms(&self) -> f64 {
        self.starved.iter().map(|it| it.to_ms - it.from_ms).sum()
    }

    /// Marks what the silence before a chunk, or before the end, does.
    fn add_silence(&mut self, script: &Script, index: usize, reader: &Reader, to_ms: f64) {
        let from_ms = script.before(index).at_ms;
        if index > 0 && to_ms - from_ms > STALL_MS {
            self.stalls.push(Stretch {
                kind: "stall",
                from_ms,
                to_ms,
            });
        }
        let starved_ms =
            reader.starved_ms(Some(to_ms)).unwrap_or(0.0) - reader.starved_ms(None).unwrap_or(0.0);
        if starved_ms > 0.0 && (index == script.chunks.len() || !script.texts(index).1.is_empty()) {
            self.starved.push(Stretch {
                kind: "starved",
                from_ms: to_ms - starved_ms,
                to_ms,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::stream::End;

    #[test]
    fn a_faster_reader_runs_out_of_text_sooner() {
        let mut script = Script::default();
        script.push(500.0, "hm", "");
        script.push(1000.0, "", &"x".repeat(24));
        script.push(4000.0, "", &"x".repeat(24));
        script.end = Some(End {
            at_ms: 4000.0,
            finish: Finish::Whole,
        });
        let [usual, fast] = [250, 500].map(|pace| Plot::of(&script, Axis::up_to(5000.0), pace));

        assert_eq!(
            [usual.starved_ms().round(), fast.starved_ms().round()],
            [2000.0, 2500.0]
        );
        assert_eq!(
            usual.stalls,
            [Stretch {
                kind: "stall",
                from_ms: 1000.0,
                to_ms: 4000.0
            }]
        );
        assert_eq!(usual.ticks, ["M10.00 20V80", "M20.00 20V80M80.00 20V80"]);
        assert_eq!(
            usual.read,
            "M20.00 100.0L40.00 52.0H80.00L100.00 4.0H100.00"
        );
        assert_eq!(
            phases_of(&script)
                .iter()
                .map(|it| it.to_ms)
                .collect::<Vec<_>>(),
            [500.0, 1000.0, 4000.0]
        );
    }
}
