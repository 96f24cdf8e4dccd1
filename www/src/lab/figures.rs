//! The figures under a pane. Each is a field of the kit's record.

use firstink_core::{Field, Record};

use super::play::Measurement;
use crate::timeline::since_click;
use crate::words::{UNKNOWN, duration};

pub struct Figure {
    pub field: Field,
    pub label: &'static str,
    pub meaning: &'static str,
    /// This text stands in place of a figure that a whole run did not yield.
    absent: &'static str,
}

pub const FIGURES: [Figure; 5] = [
    Figure {
        field: Field::FirstFeedbackMs,
        label: "First feedback",
        meaning: "From the click to the first frame with any reaction",
        absent: "none",
    },
    Figure {
        field: Field::FirstReasoningPaintMs,
        label: "First reasoning",
        meaning: "From the click to the first frame with reasoning text",
        absent: "not shown",
    },
    Figure {
        field: Field::ShiftPx,
        label: "Shift",
        meaning: "How far the first text lies from where the placeholder stood",
        absent: "no skeleton",
    },
    Figure {
        field: Field::PaintGapMaxMs,
        label: "Longest pause",
        meaning: "The longest time between two frames that added answer text",
        absent: "none",
    },
    Figure {
        field: Field::PaintStarvedMs,
        label: "Nothing to read",
        meaning: "How long a reader at 250 words a minute had no text left on the screen",
        absent: UNKNOWN,
    },
];

impl Figure {
    /// The figure, or else what stands in its place.
    pub fn of(&self, measurement: &Measurement) -> Result<String, &'static str> {
        let record = measurement.record().ok_or(UNKNOWN)?;
        let Some(value) = record.number(self.field) else {
            let reason = record.entry(Field::Missing, self.field.name());
            let did_not_occur = matches!(reason, None | Some("not_shown"));
            if measurement.is_final() && did_not_occur {
                return Err(self.absent);
            }
            return Err(UNKNOWN);
        };
        Ok(match self.field {
            Field::ShiftPx => format!("{} px", firstink_analysis::format_decimal(value, 0)),
            Field::PaintGapMaxMs | Field::PaintStarvedMs => duration(Some(value)),
            mark => duration(since_click(record, mark)),
        })
    }
}

/// From the click to the first frame with answer text.
pub fn wait_ms(record: Option<&Record>) -> Option<f64> {
    since_click(record?, Field::FirstPaintMs)
}

pub fn was_hidden(record: Option<&Record>) -> bool {
    let Some(record) = record else {
        return false;
    };
    let is_hidden = |field: Field| record.entry(Field::Missing, field.name()) == Some("hidden");
    is_hidden(Field::FirstPaintMs) || is_hidden(Field::PaintGapMaxMs)
}
