//! What the probe's commands print.

mod plots;
mod summary;

use firstink_analysis::fixed;
use firstink_core::{Field, Record};
use firstink_probe::{CacheCheck, Listed, Outline, Part, Step};
use indexmap::IndexSet;

use crate::document::{Document, figure, percent};
use crate::spreadsheet::{Cells, cells};
use crate::terminal::Shown;

impl Shown for Vec<Listed> {
    fn document(&self) -> Document {
        let rows = self
            .iter()
            .map(|it| vec![it.model.clone(), it.channel.clone()]);
        Document::default()
            .paragraph(if self.is_empty() {
                "No model is listed."
            } else {
                ""
            })
            .table(["model", "channel"], rows)
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}

impl Shown for Vec<CacheCheck> {
    fn document(&self) -> Document {
        self.iter().fold(Document::default(), |document, check| {
            let row = |(name, record): (&str, &Record)| {
                let count = |field| whole(record.number(field));
                vec![
                    name.into(),
                    count(Field::InputTokens),
                    count(Field::CachedTokens),
                    figure(record.number(Field::FirstTokenMs)),
                ]
            };
            let verdict = match (check.reported, check.hit) {
                (false, _) => "cached tokens are not reported, so a run's hit rates will be unknown.",
                (true, false) => {
                    "cached tokens are reported, but the second call missed the cache. Try a larger --size."
                }
                (true, true) => "cached tokens are reported, and the second call hit the cache.",
            };
            let rows = ["first", "second"].into_iter().zip(&check.calls).map(row);
            document
                .table(["call", "prompt tokens", "cached", "first token, ms"], rows)
                .paragraph(format!("{}: {verdict}", check.channel))
        })
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}

impl Shown for Outline {
    fn document(&self) -> Document {
        let row = |Part {
                       experiment,
                       model,
                       channel,
                       requests,
                       prompt_tokens,
                       ..
                   }: &Part| {
            let model = model.clone().unwrap_or_else(|| "(the log's)".into());
            vec![
                experiment.clone(),
                model,
                channel.clone(),
                requests.to_string(),
                prompt_tokens.to_string(),
            ]
        };
        let cut = format!(
            "--max-requests leaves out the last {} of the plan.",
            self.over_the_cap
        );
        Document::default()
            .table(["experiment", "model", "channel", "requests", "prompt tokens"], self.parts.iter().map(row))
            .section("Arms", &self.arms)
            .paragraph(format!(
                "{} requests with about {} prompt tokens, cached ones counted in full. Nothing was sent.",
                self.requests, self.prompt_tokens
            ))
            .paragraph(if self.over_the_cap > 0 { &cut } else { "" })
    }

    fn rows(&self) -> Vec<Cells> {
        self.parts.iter().map(cells).collect()
    }
}

impl Shown for Vec<Step> {
    fn document(&self) -> Document {
        let breaks = || {
            self.iter()
                .filter_map(|step| Some((step, step.broken.as_ref()?)))
        };
        let row = |step: &Step| {
            let (at, cause) = step
                .broken
                .as_ref()
                .map_or(("-".into(), "only appends"), |it| {
                    (
                        format!(
                            "{}{}",
                            it.at,
                            it.character
                                .map(|at| format!(", character {at}"))
                                .unwrap_or_default()
                        ),
                        it.cause.words().0,
                    )
                });
            vec![
                step.request.to_string(),
                step.place.clone(),
                percent(Some(step.shared)),
                at,
                cause.into(),
            ]
        };
        let excerpts = breaks().filter_map(|(step, it)| {
            it.excerpts
                .as_ref()
                .map(|[before, now]| format!("{}: {before:?} became {now:?}", step.request))
        });
        let verdict = match (self.len(), breaks().count()) {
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
                self.iter().map(row),
            )
            .section("Text", excerpts)
            .paragraph(verdict)
            .section(
                "Next steps",
                breaks()
                    .map(|(_, it)| it.cause.words().1)
                    .collect::<IndexSet<_>>(),
            )
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}

fn whole(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| fixed(value, 0))
}
