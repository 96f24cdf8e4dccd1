use firstink_analysis::{Diagnosis, Joined, Slow};
use serde_json::json;

use super::NO_MATCH;
use crate::document::{Document, bounded, label, measure};
use crate::spreadsheet::{Cells, cells};
use crate::terminal::Shown;

impl Shown for Diagnosis {
    fn document(&self) -> Document {
        if self.metric.is_none() {
            return Document::default().paragraph(NO_MATCH);
        }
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
        let document = Document::default()
            .section("Scope", [&self.scope])
            .section("Evidence", &self.evidence)
            .section("Conclusion", [&self.conclusion])
            .section("Next steps", &self.next_steps)
            .table(
                ["vantage point", "records", "joined"],
                points.iter().map(joined),
            )
            .section("Not joined", causes)
            .paragraph("The slowest; --request ID shows one:");
        self.slowest
            .chunk_by(|a, b| a.metric == b.metric)
            .fold(document, slowest)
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

/// Adds a table of requests that are ranked by one metric.
fn slowest(document: Document, all: &[Slow]) -> Document {
    let has_surfaces = all.iter().any(|slow| slow.surface.is_some());
    let mut header = vec![all[0].metric.as_str(), "largest segment", "model", "id"];
    header.extend(has_surfaces.then_some("surface"));
    let row = |slow: &Slow| {
        let mut row = vec![
            bounded(measure(&slow.metric, Some(slow.value)), slow.gave_up),
            slow.dominant.clone().unwrap_or_default(),
            slow.model.clone().unwrap_or_default(),
            slow.id.clone(),
        ];
        row.extend(has_surfaces.then(|| label(&slow.surface)));
        row
    };
    let has_give_ups = all.iter().any(|slow| slow.gave_up);
    document
        .table(header, all.iter().map(row))
        .paragraph(if has_give_ups {
            "≥ The person gave up after this long."
        } else {
            ""
        })
}
