//! The frames that added text, and the pauses between them. Times are on the page's clock.

use firstink_core::{Field, Reader, Record};

#[derive(Default)]
pub struct PaintLog {
    pub first_at: Option<f64>,
    pub last_at: Option<f64>,
    /// Since when text has arrived that is not on the screen yet.
    pub waiting_since: Option<f64>,
    pub freeze_max_ms: f64,
    /// When the longest freeze ended.
    pub longest_freeze_ended_at: f64,
    gap_max_ms: Option<f64>,
    reader: Reader,
}

impl PaintLog {
    /// Notes a frame that added text which takes `reading_ms` to read. No text is waiting after it.
    pub fn frame(&mut self, at: f64, reading_ms: f64) {
        self.first_at.get_or_insert(at);
        let freeze_ms = at - self.waiting_since.take().unwrap_or(at);
        if let Some(last_at) = self.last_at.replace(at) {
            self.gap_max_ms = Some(self.gap_max_ms.unwrap_or(0.0).max(at - last_at));
            if freeze_ms > self.freeze_max_ms {
                self.freeze_max_ms = freeze_ms;
                self.longest_freeze_ended_at = at;
            }
        }
        self.reader.supply(at, reading_ms);
    }

    /// Adds the last paint and the pauses to a record. `cut_off_at` is when an answer that did not
    /// complete stopped. The time from its last paint until then counts as a pause.
    pub fn write_to(&self, record: &mut Record, start_at: f64, cut_off_at: Option<f64>) {
        let Some(last_at) = self.last_at else { return };
        let silence_ms = cut_off_at.map(|at| (at - last_at).max(self.gap_max_ms.unwrap_or(0.0)));
        // The first paint may have been timed by another method.
        let first_ms = record.number(Field::FirstPaintMs).unwrap_or(0.0);
        record.measure(Field::LastPaintMs, Some(first_ms.max(last_at - start_at)));
        record.measure(Field::PaintGapMaxMs, silence_ms.or(self.gap_max_ms));
        record.measure(Field::FreezeMaxMs, Some(self.freeze_max_ms));
        record.measure(Field::PaintStarvedMs, self.reader.starved_ms(cut_off_at));
    }
}

#[cfg(test)]
mod tests {
    use firstink_core::{Field, Record};

    use super::PaintLog;

    #[test]
    fn a_pause_is_a_freeze_only_while_text_was_waiting() {
        let mut log = PaintLog::default();
        log.frame(1100.0, 500.0);
        log.waiting_since = Some(3000.0);
        log.frame(3100.0, 500.0);
        log.waiting_since = Some(3100.0);
        log.frame(3400.0, 500.0);

        let mut record = Record::default();
        log.write_to(&mut record, 1000.0, None);
        let fields = [
            Field::LastPaintMs,
            Field::PaintGapMaxMs,
            Field::FreezeMaxMs,
            Field::PaintStarvedMs,
        ];
        assert_eq!(
            fields.map(|field| record.number(field)),
            [2400.0, 2000.0, 300.0, 1500.0].map(Some)
        );
    }
}
