//! The frames that added text, and the pauses between them. Times are on the page's clock.

use firstink_core::{Field, Reader, Record};

#[derive(Default)]
pub struct Shown {
    pub first_at: Option<f64>,
    pub last_at: Option<f64>,
    /// Since when text has been there that is not on the screen.
    pub waiting_since: Option<f64>,
    gap_max_ms: Option<f64>,
    freeze_max_ms: f64,
    reader: Reader,
}

impl Shown {
    pub fn frame(&mut self, at: f64, reading_ms: f64, is_more_waiting: bool) {
        self.first_at.get_or_insert(at);
        if let Some(last_at) = self.last_at.replace(at) {
            self.gap_max_ms = Some(self.gap_max_ms.unwrap_or(0.0).max(at - last_at));
            self.freeze_max_ms = self
                .freeze_max_ms
                .max(at - self.waiting_since.unwrap_or(at));
        }
        self.waiting_since = is_more_waiting.then_some(at);
        self.reader.supply(at, reading_ms);
    }

    /// `cut_off_at` is when an answer stopped that did not complete. The pause before that counts.
    pub fn write_to(&self, record: &mut Record, start_at: f64, cut_off_at: Option<f64>) {
        let Some(last_at) = self.last_at else { return };
        let silence_ms = cut_off_at.map(|at| (at - last_at).max(self.gap_max_ms.unwrap_or(0.0)));
        record.measure(Field::LastPaintMs, Some(last_at - start_at));
        record.measure(Field::PaintGapMaxMs, silence_ms.or(self.gap_max_ms));
        record.measure(Field::FreezeMaxMs, Some(self.freeze_max_ms));
        record.measure(Field::PaintStarvedMs, self.reader.starved_ms(cut_off_at));
    }
}

#[cfg(test)]
mod tests {
    use firstink_core::{Field, Record};

    use super::Shown;

    #[test]
    fn a_pause_is_a_freeze_only_while_text_was_waiting() {
        let mut shown = Shown::default();
        shown.frame(1100.0, 500.0, false);
        shown.waiting_since = Some(3000.0);
        shown.frame(3100.0, 500.0, true);
        shown.frame(3400.0, 500.0, false);

        let mut record = Record::default();
        shown.write_to(&mut record, 1000.0, None);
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
