use firstink_analysis::{Diagnosis, Joined, Slow};
use serde_json::json;

use super::NO_MATCH;
use crate::document::Document;
use crate::spreadsheet::{Cells, cells};
use crate::terminal::Shown;

impl Shown for Diagnosis {
    fn document(&self) -> Document {
        let Some(metric) = &self.metric else {
            return Document::default().paragraph(NO_MATCH);
        };
        let slow = |slow: &Slow| {
            let [largest, model] =
                [&slow.dominant, &slow.model].map(|text| text.clone().unwrap_or_default());
            vec![
                format!("{:.1}", slow.value),
                largest,
                model,
                slow.id.clone(),
            ]
        };
        let joined = |Joined {
                          point,
                          records,
                          joined,
                          ..
                      }: &Joined| {
            vec![
                point.to_string(),
                records.to_string(),
                format!("{:.0}%", (100 * joined / records.max(&1))),
            ]
        };
        // Records from one vantage point have nothing to join.
        let points = if self.joined.len() > 1 {
            &self.joined[..]
        } else {
            &[]
        };
        let causes = points.iter().flat_map(
            |Joined {
                 point, unjoined, ..
             }| {
                unjoined
                    .iter()
                    .map(move |(cause, count)| format!("At {point}: {count} {}", cause.explain()))
            },
        );
        Document::default()
            .section("Scope", [&self.scope])
            .section("Evidence", &self.evidence)
            .section("Conclusion", [&self.conclusion])
            .section("Next steps", &self.next_steps)
            .table(
                ["vantage point", "records", "joined"],
                points.iter().map(joined),
            )
            .section("Not joined", causes)
            .paragraph("The slowest; --request ID shows one:")
            .table(
                [metric, "largest segment", "model", "id"],
                self.slowest.iter().map(slow),
            )
    }

    /// One for each of the slowest, with its segments, and with the verdict on all.
    fn rows(&self) -> Vec<Cells> {
        let verdict = cells(
            &json!({"diagnosis": {"verdict": self.verdict, "dominant": self.dominant, "conclusion": self.conclusion}}),
        );
        let row = |slow: &Slow| {
            let mut row = verdict.clone();
            row.extend(
                cells(slow)
                    .into_iter()
                    .filter(|(name, _)| name != "segments"),
            );
            row.extend(
                slow.segments
                    .iter()
                    .map(|segment| (format!("{}_ms", segment.name), segment.ms.to_string())),
            );
            row
        };
        self.slowest.iter().map(row).collect()
    }
}
