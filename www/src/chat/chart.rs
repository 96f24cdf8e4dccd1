//! The geometry of the timeline, from a record alone. Times count from the click.

use firstink_core::{Field, Pace, Reader, Record, STALL_MS};

use crate::timeline::{Axis, Stretch, phases, since_click};

/// One entry of the rhythm gets at most this many ticks, however many reads it stands for.
const MAX_TICKS_PER_BEAT: u32 = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// Waiting, thinking, reading, and the stretches with nothing left to read.
    pub person: Vec<Stretch>,
    /// Reads, which have no length, and stalls.
    pub stream: Vec<Stretch>,
    pub axis: Axis,
}

impl Chart {
    pub fn of(record: &Record) -> Self {
        let mark = |field| since_click(record, field);
        let end_ms = mark(Field::TotalMs)
            .unwrap_or(0.0)
            .max(mark(Field::LastPaintMs).unwrap_or(0.0));
        let reading_ms = mark(Field::FirstPaintMs).or(mark(Field::FirstContentMs));
        let thinking_ms = mark(Field::FirstReasoningPaintMs).or(mark(Field::FirstReasoningMs));
        let mut chart = Self {
            person: phases(thinking_ms, reading_ms, end_ms),
            stream: Vec::new(),
            axis: Axis::up_to(end_ms),
        };
        chart.add_rhythm(record, end_ms);
        chart
    }

    fn add_rhythm(&mut self, record: &Record, end_ms: f64) {
        let mut at_ms = record.number(Field::LeadMs).unwrap_or(0.0);
        let mut reader = Reader::default();
        for (index, beat) in record.rhythm().iter().enumerate() {
            if index > 0 {
                self.add_stall(at_ms, at_ms + beat.gap_ms);
            }
            self.add_starvation(&reader, at_ms + beat.gap_ms);
            at_ms += beat.gap_ms;
            let kind = if beat.content_chars > 0 {
                "content"
            } else {
                "reasoning"
            };
            let ticks = beat.reads.min(MAX_TICKS_PER_BEAT);
            for tick in 0..ticks {
                let at_ms = at_ms + beat.span_ms * f64::from(tick) / f64::from((ticks - 1).max(1));
                self.stream.push(Stretch {
                    kind,
                    from_ms: at_ms,
                    to_ms: at_ms,
                });
            }
            if beat.content_chars > 0 {
                // A rhythm has no text, so all of it is read at the pace of Latin letters.
                reader.supply(
                    at_ms,
                    f64::from(beat.content_chars) * Pace::default().ms_for('a'),
                );
            }
            at_ms += beat.span_ms;
        }
        if record.text(Field::Outcome) != Some("completed") {
            if !record.rhythm().is_empty() {
                self.add_stall(at_ms, end_ms);
            }
            self.add_starvation(&reader, end_ms);
        }
    }

    /// Marks a silence after some output, if it is long enough to be a stall.
    fn add_stall(&mut self, from_ms: f64, to_ms: f64) {
        if to_ms - from_ms > STALL_MS {
            self.stream.push(Stretch {
                kind: "stall",
                from_ms,
                to_ms,
            });
        }
    }

    /// Marks the time before `to_ms` in which the reader had nothing left to read.
    fn add_starvation(&mut self, reader: &Reader, to_ms: f64) {
        let starved_ms =
            reader.starved_ms(Some(to_ms)).unwrap_or(0.0) - reader.starved_ms(None).unwrap_or(0.0);
        if starved_ms > 0.0 {
            self.person.push(Stretch {
                kind: "starved",
                from_ms: to_ms - starved_ms,
                to_ms,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use firstink_core::{Channel, Ending, Millis, Options, Timeline};

    use super::*;

    #[test]
    fn phases_stalls_and_starvation_count_from_the_click() {
        let mut timeline = Timeline::new(Options::default());
        timeline.text(Millis(1400.0), Channel::Reasoning, "Hmm");
        timeline.text(Millis(1900.0), Channel::Content, &"x".repeat(24));
        timeline.text(Millis(4900.0), Channel::Content, "x");
        let mut record = timeline.finish(Millis(4900.0), Ending::Closed);
        for (field, ms) in [
            (Field::LeadMs, 100.0),
            (Field::FirstReasoningPaintMs, 1410.0),
            (Field::FirstPaintMs, 1910.0),
        ] {
            record.set_number(field, ms);
        }

        let chart = Chart::of(&record);
        let plain = |lane: &[Stretch]| {
            lane.iter()
                .map(|s| (s.kind, s.from_ms.round() as u32, s.to_ms as u32))
                .collect::<Vec<_>>()
        };
        assert_eq!(
            plain(&chart.person),
            [
                ("waiting", 0, 1510),
                ("thinking", 1510, 2010),
                ("reading", 2010, 5000),
                ("starved", 3000, 5000)
            ]
        );
        assert_eq!(
            plain(&chart.stream),
            [
                ("reasoning", 1500, 1500),
                ("content", 2000, 2000),
                ("stall", 2000, 5000),
                ("content", 5000, 5000)
            ]
        );
        assert_eq!(chart.axis.ticks().last(), Some(&(4000.0, "4 s".into())));
    }
}
