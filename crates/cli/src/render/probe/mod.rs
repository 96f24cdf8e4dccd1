//! What the probe's commands print.

mod plots;
mod summary;

use firstink_core::{Field, Record};
use firstink_probe::{CacheCheck, ListedModel, Outline, OutlineRow, Step};
use indexmap::IndexSet;

use crate::document::Document;
use crate::output::Render;
use crate::render::format::{figure, percent, whole};
use crate::spreadsheet::{Cells, cells};

impl Render for Vec<ListedModel> {
    fn document(&self) -> Document {
        let rows = self
            .iter()
            .map(|it| vec![it.model.clone(), it.channel.clone()]);
        Document::default()
            .paragraph_if(self.is_empty(), "No model is listed.")
            .table(["model", "channel"], rows)
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}

impl Render for Vec<CacheCheck> {
    fn document(&self) -> Document {
        let mut document = Document::default();
        for check in self {
            let rows = ["first", "second"]
                .into_iter()
                .zip(&check.calls)
                .map(|(name, record)| call_row(name, record));
            document = document
                .table(["call", "prompt tokens", "cached", "first token, ms"], rows)
                .paragraph(format!("{}: {}", check.channel, cache_verdict(check)));
        }
        document
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}

fn call_row(name: &str, record: &Record) -> Vec<String> {
    vec![
        name.into(),
        whole(record.number(Field::InputTokens)),
        whole(record.number(Field::CachedTokens)),
        figure(record.number(Field::FirstTokenMs)),
    ]
}

fn cache_verdict(check: &CacheCheck) -> &'static str {
    if !check.reported {
        "cached tokens are not reported, so a run's hit rates will be unknown."
    } else if check.hit {
        "cached tokens are reported, and the second call hit the cache."
    } else {
        "cached tokens are reported, but the second call missed the cache. Try a larger --size."
    }
}

impl Render for Outline {
    fn document(&self) -> Document {
        let header = [
            "experiment",
            "model",
            "channel",
            "requests",
            "prompt tokens",
        ];
        let totals = format!(
            "{} requests with about {} prompt tokens, cached ones counted in full. Nothing was sent.",
            self.requests, self.prompt_tokens
        );
        let left_out = format!(
            "--max-requests leaves out the last {} of the plan.",
            self.over_the_cap
        );
        Document::default()
            .table(header, self.parts.iter().map(part_row))
            .section("Arms", &self.arms)
            .paragraph(totals)
            .paragraph_if(self.over_the_cap > 0, left_out)
    }

    fn rows(&self) -> Vec<Cells> {
        self.parts.iter().map(cells).collect()
    }
}

fn part_row(part: &OutlineRow) -> Vec<String> {
    vec![
        part.experiment.clone(),
        part.model.clone().unwrap_or_else(|| "(the log's)".into()),
        part.channel.clone(),
        part.requests.to_string(),
        part.prompt_tokens.to_string(),
    ]
}

impl Render for Vec<Step> {
    fn document(&self) -> Document {
        let mut break_count = 0;
        let mut excerpts = Vec::new();
        let mut next_steps = IndexSet::new();
        for step in self {
            let Some(broken) = &step.broken else { continue };
            break_count += 1;
            if let Some([before, now]) = &broken.excerpts {
                excerpts.push(format!("{}: {before:?} became {now:?}", step.request));
            }
            next_steps.insert(broken.cause.advice());
        }
        let verdict = match (self.len(), break_count) {
            (0, _) => "The log has one request, so there is nothing to compare.".into(),
            (_, 0) => "Every request starts with the whole of the one before.".into(),
            (all, broken) => {
                format!("{broken} of {all} requests break the prefix of the one before.")
            }
        };
        Document::default()
            .table(
                [
                    "request",
                    "place",
                    "prefix kept",
                    "first difference",
                    "likely cause",
                ],
                self.iter().map(step_row),
            )
            .section("Text", excerpts)
            .paragraph(verdict)
            .section("Next steps", next_steps)
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}

fn step_row(step: &Step) -> Vec<String> {
    let mut row = vec![
        step.request.to_string(),
        step.place.clone(),
        percent(Some(step.shared)),
    ];
    let Some(broken) = &step.broken else {
        row.extend(["-".into(), "only appends".into()]);
        return row;
    };
    let first_difference = match broken.character {
        Some(character) => format!("{}, character {character}", broken.at),
        None => broken.at.to_string(),
    };
    row.extend([first_difference, broken.cause.description().into()]);
    row
}
