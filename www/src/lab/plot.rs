//! The geometry of the lab's timeline. It draws the stream itself, before any strategy.
//! Paths are in a box of 100 by 100.

use std::fmt::Write;

use firstink_core::{Pace, Reader, STALL_MS};

use super::stream::{Finish, Script};
use crate::timeline::{Axis, Stretch, phases};

/// The pace of `Pace::default`.
const USUAL_WORDS_PER_MINUTE: f64 = 250.0;

/// Points that are nearer than this, in percent of the width, look like one even on a wide screen.
const MIN_DISTANCE: f64 = 0.04;

/// The curves end at this height, a little below the top of their box.
const CURVE_HEIGHT: f64 = 96.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plot {
    pub stalls: Vec<Stretch>,
    pub starved: Vec<Stretch>,
    /// A path with a tick for each chunk without answer text.
    pub thinking_ticks: String,
    /// A path with a tick for each chunk with answer text.
    pub answer_ticks: String,
    /// The curve of how much text has come.
    pub arrived: String,
    /// The curve of how much text has been read.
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
        let mut plotter = Plotter::new(script, axis, words_per_minute);
        for index in 0..script.chunks.len() {
            plotter.add_chunk(index);
        }
        plotter.finish()
    }

    pub fn starved_ms(&self) -> f64 {
        self.starved.iter().map(|it| it.to_ms - it.from_ms).sum()
    }
}

/// Builds a [`Plot`] chunk by chunk. An amount of text is measured by the time that it takes to read.
struct Plotter<'a> {
    script: &'a Script,
    axis: Axis,
    words_per_minute: u32,
    reader: Reader,
    /// The amount of text in the whole answer.
    whole_ms: f64,
    /// The amount of text that has come so far.
    arrived_ms: f64,
    last_thinking_tick_x: f64,
    last_answer_tick_x: f64,
    plot: Plot,
}

impl<'a> Plotter<'a> {
    fn new(script: &'a Script, axis: Axis, words_per_minute: u32) -> Self {
        Self {
            script,
            axis,
            words_per_minute,
            reader: Reader::default(),
            whole_ms: reading_ms(&script.answer, words_per_minute).max(1.0),
            arrived_ms: 0.0,
            last_thinking_tick_x: f64::MIN,
            last_answer_tick_x: f64::MIN,
            plot: Plot {
                arrived: "M0 100".into(),
                ..Plot::default()
            },
        }
    }

    fn add_chunk(&mut self, index: usize) {
        let at_ms = self.script.chunks[index].at_ms;
        let (_, answer) = self.script.texts(index);
        self.add_stall(index, at_ms);
        if !answer.is_empty() {
            self.add_starvation(at_ms);
            self.add_answer_text(at_ms, answer);
        }
        self.add_tick(index);
    }

    fn add_answer_text(&mut self, at_ms: f64, text: &str) {
        if let Some(starved) = self.plot.starved.last()
            && starved.to_ms == at_ms
        {
            // The curve of the text that is read rises until the reader runs out, and is flat from there.
            let ran_out = self.point(starved.from_ms);
            let _ = write!(self.plot.read, "L{ran_out}H{:.2}", self.axis.percent(at_ms));
        } else if self.arrived_ms == 0.0 {
            self.plot.read = format!("M{}", self.point(at_ms));
        }
        let text_ms = reading_ms(text, self.words_per_minute);
        self.reader.supply(at_ms, text_ms);
        self.arrived_ms += text_ms;
    }

    /// Draws a chunk's tick and its step in the curve. Of chunks that lie too close together, some are left out.
    fn add_tick(&mut self, index: usize) {
        let at_ms = self.script.chunks[index].at_ms;
        let x = self.axis.percent(at_ms);
        let is_before_gap = match self.script.chunks.get(index + 1) {
            Some(next) => self.axis.percent(next.at_ms) - x >= MIN_DISTANCE,
            None => true,
        };
        let (_, answer) = self.script.texts(index);
        let (ticks, last_x) = if answer.is_empty() {
            (
                &mut self.plot.thinking_ticks,
                &mut self.last_thinking_tick_x,
            )
        } else {
            (&mut self.plot.answer_ticks, &mut self.last_answer_tick_x)
        };
        if x - *last_x >= MIN_DISTANCE || is_before_gap {
            *last_x = x;
            let _ = write!(ticks, "M{x:.2} 20V80");
            let point = self.point(at_ms);
            let _ = write!(self.plot.arrived, "H{x:.2}L{point}");
        }
    }

    /// Marks the silence before the chunk with this index, if it is long enough to be a stall.
    fn add_stall(&mut self, index: usize, to_ms: f64) {
        let from_ms = self.script.before(index).at_ms;
        if index > 0 && to_ms - from_ms > STALL_MS {
            self.plot.stalls.push(Stretch {
                kind: "stall",
                from_ms,
                to_ms,
            });
        }
    }

    /// Marks the time before `to_ms` in which the reader had nothing left to read.
    fn add_starvation(&mut self, to_ms: f64) {
        let earlier_ms = self.reader.starved_ms(None).unwrap_or(0.0);
        let starved_ms = self.reader.starved_ms(Some(to_ms)).unwrap_or(0.0) - earlier_ms;
        if starved_ms > 0.0 {
            self.plot.starved.push(Stretch {
                kind: "starved",
                from_ms: to_ms - starved_ms,
                to_ms,
            });
        }
    }

    fn finish(mut self) -> Plot {
        if let Some(first_ms) = self.script.first_answer_ms() {
            // Apart from the starved stretches, the reader never stops.
            let done_ms = first_ms + self.reader.starved_ms(None).unwrap_or(0.0) + self.arrived_ms;
            let done = self.point(done_ms);
            let right_edge = self.axis.percent(done_ms).max(100.0);
            let _ = write!(self.plot.read, "L{done}H{right_edge:.2}");
        }
        if let Some(end) = self.script.end
            && matches!(end.finish, Finish::Failed | Finish::GaveUp)
        {
            self.add_stall(self.script.chunks.len(), end.at_ms);
            self.add_starvation(end.at_ms);
        }
        self.plot.arrived += "H100V100Z";
        self.plot
    }

    /// The coordinates of a time, at the height of the text that has come so far.
    fn point(&self, at_ms: f64) -> String {
        let x = self.axis.percent(at_ms);
        let y = 100.0 - CURVE_HEIGHT * self.arrived_ms / self.whole_ms;
        format!("{x:.2} {y:.1}")
    }
}

fn reading_ms(text: &str, words_per_minute: u32) -> f64 {
    let usual_ms: f64 = text.chars().map(|it| Pace::default().ms_for(it)).sum();
    usual_ms * (USUAL_WORDS_PER_MINUTE / f64::from(words_per_minute))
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
        assert_eq!(usual.thinking_ticks, "M10.00 20V80");
        assert_eq!(usual.answer_ticks, "M20.00 20V80M80.00 20V80");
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
