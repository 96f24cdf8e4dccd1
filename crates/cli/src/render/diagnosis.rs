use firstink_analysis::{Diagnosis, Joined, SlowRequest};
use serde_json::json;

use super::NO_MATCH;
use super::format::{bounded, label, measure};
use crate::document::Document;
use crate::output::Render;
use crate::spreadsheet::{Cells, cells};

impl Render for Diagnosis {
    fn document(&self) -> Document {
        if self.metric.is_none() {
            return Document::default().paragraph(NO_MATCH);
        }
        // Records from one vantage point have nothing to join.
        let points = if self.joined.len() > 1 {
            &self.joined[..]
        } else {
            &[]
        };
        let mut causes = Vec::new();
        for joined in points {
            for (cause, count) in &joined.unjoined {
                causes.push(format!("At {}: {count} {}", joined.point, cause.explain()));
            }
        }
        let document = Document::default()
            .section("Scope", [&self.scope])
            .section("Evidence", &self.evidence)
            .section("Conclusion", [&self.conclusion])
            .section("Next steps", &self.next_steps)
            .table(
                ["vantage point", "records", "joined"],
                points.iter().map(joined_row),
            )
            .section("Not joined", causes)
            .paragraph("The slowest; --request ID shows one:");
        self.slowest
            .chunk_by(|a, b| a.metric == b.metric)
            .fold(document, add_slowest)
    }

    /// Each of the slowest requests gets a row, with its segments and the verdict on all requests.
    fn rows(&self) -> Vec<Cells> {
        let verdict = cells(
            &json!({"diagnosis": {"verdict": self.verdict, "dominant": self.dominant, "conclusion": self.conclusion}}),
        );
        let row = |slow: &SlowRequest| {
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

fn joined_row(point: &Joined) -> Vec<String> {
    let percent = 100 * point.joined / point.records.max(1);
    vec![
        point.point.to_string(),
        point.records.to_string(),
        format!("{percent}%"),
    ]
}

/// Adds a table of requests that are ranked by one metric.
fn add_slowest(document: Document, all: &[SlowRequest]) -> Document {
    let has_surfaces = all.iter().any(|slow| slow.surface.is_some());
    let mut header = vec![all[0].metric.as_str(), "largest segment", "model", "id"];
    if has_surfaces {
        header.push("surface");
    }
    let row = |slow: &SlowRequest| {
        let mut row = vec![
            bounded(measure(&slow.metric, Some(slow.value)), slow.gave_up),
            slow.dominant.clone().unwrap_or_default(),
            slow.model.clone().unwrap_or_default(),
            slow.id.clone(),
        ];
        if has_surfaces {
            row.push(label(&slow.surface));
        }
        row
    };
    let has_give_ups = all.iter().any(|slow| slow.gave_up);
    document
        .table(header, all.iter().map(row))
        .paragraph_if(has_give_ups, "≥ The person gave up after this long.")
}
