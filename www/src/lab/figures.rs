//! The figures under a pane. Each is a field of the kit's record.

use firstink_core::{Field, Record};

use crate::timeline::since_click;
use crate::words::{UNKNOWN, duration};

pub struct Figure {
    pub field: Field,
    pub label: &'static str,
    pub meaning: &'static str,
    /// Said in place of a figure that a whole run did not yield.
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
    pub fn of(&self, record: Option<&Record>, is_final: bool) -> Result<String, &'static str> {
        let record = record.ok_or(UNKNOWN)?;
        let Some(value) = record.number(self.field) else {
            let is_absent = record
                .entry(Field::Missing, self.field.name())
                .is_none_or(|why| why == "not_shown");
            return Err(if is_final && is_absent {
                self.absent
            } else {
                UNKNOWN
            });
        };
        Ok(match self.field {
            Field::ShiftPx => format!("{} px", firstink_analysis::fixed(value, 0)),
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
    let is_hidden = |field: Field| {
        record.is_some_and(|record| record.entry(Field::Missing, field.name()) == Some("hidden"))
    };
    is_hidden(Field::FirstPaintMs) || is_hidden(Field::PaintGapMaxMs)
}
