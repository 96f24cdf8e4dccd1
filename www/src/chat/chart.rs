//! The geometry of the timeline, from a record alone. Times count from the click.

use firstink_core::{Field, Pace, Reader, Record};

use crate::chat::figures::since_click;

/// As in the kit.
const STALL_MS: f64 = 1_000.0;

/// More reads than this in one entry are drawn no denser.
const MAX_TICKS_PER_BEAT: u32 = 8;

/// A stretch of time, and the CSS class that says what it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub kind: &'static str,
    pub from_ms: f64,
    pub to_ms: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// Waiting, thinking, reading, and the stretches with nothing left to read.
    pub person: Vec<Stretch>,
    /// Reads, which have no length, and stalls.
    pub stream: Vec<Stretch>,
    pub width_ms: f64,
}

impl Chart {
    pub fn of(record: &Record) -> Self {
        let mark = |field| since_click(record, field);
        let end_ms = mark(Field::TotalMs).unwrap_or(0.0).max(mark(Field::LastPaintMs).unwrap_or(0.0));
        let reading_ms = mark(Field::FirstPaintMs).or(mark(Field::FirstContentMs)).unwrap_or(end_ms);
        let thinking_ms = mark(Field::FirstReasoningPaintMs).or(mark(Field::FirstReasoningMs));
        let thinking_ms = thinking_ms.unwrap_or(reading_ms).min(reading_ms);
        let mut chart = Self { width_ms: end_ms.max(1_000.0), ..Self::default() };
        for (kind, from_ms, to_ms) in
            [("waiting", 0.0, thinking_ms), ("thinking", thinking_ms, reading_ms), ("reading", reading_ms, end_ms)]
        {
            chart.person.extend((to_ms > from_ms).then_some(Stretch { kind, from_ms, to_ms }));
        }
        chart.add_rhythm(record, end_ms);
        chart
    }

    fn add_rhythm(&mut self, record: &Record, end_ms: f64) {
        let mut at_ms = record.number(Field::LeadMs).unwrap_or(0.0);
        let mut reader = Reader::default();
        for (index, beat) in record.rhythm().iter().enumerate() {
            self.add_silence(&reader, at_ms, at_ms + beat.gap_ms, index > 0);
            at_ms += beat.gap_ms;
            let kind = if beat.content_chars > 0 { "content" } else { "reasoning" };
            let ticks = beat.reads.min(MAX_TICKS_PER_BEAT);
            for tick in 0..ticks {
                let at_ms = at_ms + beat.span_ms * f64::from(tick) / f64::from((ticks - 1).max(1));
                self.stream.push(Stretch { kind, from_ms: at_ms, to_ms: at_ms });
            }
            if beat.content_chars > 0 {
                // A rhythm has no text, so all of it is read at the pace of Latin letters.
                reader.supply(at_ms, f64::from(beat.content_chars) * Pace::default().ms_for('a'));
            }
            at_ms += beat.span_ms;
        }
        if record.text(Field::Outcome) != Some("completed") {
            self.add_silence(&reader, at_ms, end_ms, !record.rhythm().is_empty());
        }
    }

    fn add_silence(&mut self, reader: &Reader, from_ms: f64, to_ms: f64, is_after_output: bool) {
        if is_after_output && to_ms - from_ms > STALL_MS {
            self.stream.push(Stretch { kind: "stall", from_ms, to_ms });
        }
        let starved_ms = reader.starved_ms(Some(to_ms)).unwrap_or(0.0) - reader.starved_ms(None).unwrap_or(0.0);
        if starved_ms > 0.0 {
            self.person.push(Stretch { kind: "starved", from_ms: to_ms - starved_ms, to_ms });
        }
    }

    /// The CSS that places a stretch in its lane.
    pub fn place(&self, from_ms: f64, to_ms: f64) -> String {
        format!("left:{:.2}%;width:{:.2}%", from_ms * 100.0 / self.width_ms, (to_ms - from_ms) * 100.0 / self.width_ms)
    }

    /// Round times for the axis, each with its label.
    pub fn axis(&self) -> Vec<(f64, String)> {
        let steps = (2..8).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        let step_ms = steps.into_iter().find(|step_ms| self.width_ms / step_ms <= 7.0).unwrap_or(self.width_ms);
        let times = (0..).map(|index| f64::from(index) * step_ms).take_while(|ms| *ms <= self.width_ms * 0.96);
        times.map(|ms| (ms, if ms == 0.0 { "click".into() } else { format!("{} s", ms / 1000.0) })).collect()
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
        for (field, ms) in
            [(Field::LeadMs, 100.0), (Field::FirstReasoningPaintMs, 1410.0), (Field::FirstPaintMs, 1910.0)]
        {
            record.set_number(field, ms);
        }

        let chart = Chart::of(&record);
        let plain = |lane: &[Stretch]| {
            lane.iter().map(|s| (s.kind, s.from_ms.round() as u32, s.to_ms as u32)).collect::<Vec<_>>()
        };
        assert_eq!(
            plain(&chart.person),
            [("waiting", 0, 1510), ("thinking", 1510, 2010), ("reading", 2010, 5000), ("starved", 3000, 5000)]
        );
        assert_eq!(
            plain(&chart.stream),
            [("reasoning", 1500, 1500), ("content", 2000, 2000), ("stall", 2000, 5000), ("content", 5000, 5000)]
        );
        assert_eq!(chart.axis().last(), Some(&(4000.0, "4 s".into())));
    }
}
