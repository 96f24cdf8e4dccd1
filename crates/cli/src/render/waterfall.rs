use firstink_analysis::{Segment, VantagePoint, Waterfall, format_decimal};

use crate::document::Document;
use crate::output::Render;
use crate::spreadsheet::{Cells, cells};

/// The width of a whole wait, in characters.
const FULL_BAR: f64 = 40.0;

impl Render for Waterfall {
    fn document(&self) -> Document {
        let total_ms = self.total_ms.max(0.1);
        let column_at = |ms: f64| (ms / total_ms * FULL_BAR).round() as usize;
        let mut at_ms = 0.0;
        let row = |Segment { name, ms, .. }: &Segment| {
            let from = column_at(at_ms);
            at_ms += ms;
            let to = column_at(at_ms);
            let bar = if to > from {
                "█".repeat(to - from)
            } else {
                "▏".into()
            };
            vec![
                name.clone(),
                format_decimal(*ms, 1),
                format_decimal(100.0 * ms / total_ms, 0) + "%",
                " ".repeat(from) + &bar,
            ]
        };
        let points: Vec<_> = self
            .records
            .iter()
            .map(|record| VantagePoint::of(record).to_string())
            .collect();
        let largest = self
            .dominant
            .as_ref()
            .map(|name| format!(" The largest segment is {name}."))
            .unwrap_or_default();
        let head = format!(
            "{:.1} ms until {}, seen by {}.{largest}",
            self.total_ms,
            self.until,
            points.join(", ")
        );
        let document = Document::default().paragraph(head).table(
            ["segment", "ms", "share", ""],
            self.segments.iter().map(row),
        );
        self.notes.iter().fold(document, Document::paragraph)
    }

    fn rows(&self) -> Vec<Cells> {
        self.segments.iter().map(cells).collect()
    }
}
