//! Which plots show an experiment.

use firstink_core::{Field, Record};
use firstink_probe::{Cell, Labels};
use indexmap::{IndexMap, IndexSet};

use crate::plot::{Axis, Plot, Point, Series};

/// A label's name, and the function that reads it.
type Label = (&'static str, fn(&Labels) -> Option<String>);

/// A field of the records, with the title of the axis that shows it.
#[derive(Clone, Copy)]
struct Quantity {
    field: Field,
    title: &'static str,
}

const PROMPT_TOKENS: Quantity = Quantity {
    field: Field::InputTokens,
    title: "Prompt tokens",
};
const TURN: Quantity = Quantity {
    field: Field::Step,
    title: "Turn",
};
const FIRST_TOKEN: Quantity = Quantity {
    field: Field::FirstTokenMs,
    title: "First token, ms",
};
const RATE: Quantity = Quantity {
    field: Field::TokensPerS,
    title: "Decode rate of a stream, tokens/s",
};
const TOTAL: Quantity = Quantity {
    field: Field::TotalMs,
    title: "Whole answer, ms",
};

/// Returns the plots of one experiment's cells. `varied` are the labels that tell models and channels apart.
pub fn of(cells: &[Cell], varied: &[Label]) -> Vec<Plot> {
    let experiment = Experiment { cells, varied };
    let mut plots = match cells[0].labels.experiment.as_str() {
        "cold_warm" => vec![experiment.first_token_by(PROMPT_TOKENS, |it| &it.phase)],
        "length" => vec![experiment.first_token_by(PROMPT_TOKENS, |_| "")],
        "replay" => vec![
            experiment
                .first_token_by(TURN, |it| &it.variant)
                .without_medians(),
        ],
        "concurrency" => vec![
            experiment.by_category("Streams at once", FIRST_TOKEN, concurrency),
            experiment.by_category("Streams at once", RATE, concurrency),
        ],
        "decode" => vec![experiment.by_category("", RATE, |_| String::new())],
        "ab" => vec![
            experiment.by_category("", FIRST_TOKEN, variant_or_phase),
            experiment.by_category("", TOTAL, variant_or_phase),
        ],
        _ => vec![experiment.by_category("", FIRST_TOKEN, variant_or_phase)],
    };
    plots.retain(|plot| !plot.series.is_empty());
    plots
}

fn concurrency(labels: &Labels) -> String {
    labels.concurrency.unwrap_or(1).to_string()
}

fn variant_or_phase(labels: &Labels) -> String {
    if labels.variant.is_empty() {
        labels.phase.clone()
    } else {
        labels.variant.clone()
    }
}

struct Experiment<'a> {
    cells: &'a [Cell],
    varied: &'a [Label],
}

impl Experiment<'_> {
    /// Plots the first token against a number. `suffix` reads one more label that tells series apart.
    fn first_token_by(&self, x: Quantity, suffix: fn(&Labels) -> &str) -> Plot {
        let name = |cell: &Cell| self.series_name(cell, suffix(&cell.labels));
        let x_of = |_: &Cell, record: &Record| match record.number(x.field) {
            None if x.field == Field::InputTokens => record.number(Field::TargetTokens),
            number => number,
        };
        plot(self.cells, Axis::Numbers(x.title), FIRST_TOKEN, name, x_of)
    }

    fn by_category(
        &self,
        x_title: &'static str,
        y: Quantity,
        category: fn(&Labels) -> String,
    ) -> Plot {
        let categories: IndexSet<_> = self
            .cells
            .iter()
            .map(|cell| category(&cell.labels))
            .collect();
        let axis = Axis::Categories(x_title, categories.iter().cloned().collect());
        let name = |cell: &Cell| self.series_name(cell, "");
        let x_of = |cell: &Cell, _: &Record| {
            let index = categories.get_index_of(&category(&cell.labels))?;
            Some(index as f64)
        };
        plot(self.cells, axis, y, name, x_of)
    }

    fn series_name(&self, cell: &Cell, suffix: &str) -> String {
        let mut parts: Vec<_> = self
            .varied
            .iter()
            .filter_map(|(_, label)| label(&cell.labels))
            .collect();
        if !suffix.is_empty() {
            parts.push(suffix.into());
        }
        parts.join(", ")
    }
}

fn plot(
    cells: &[Cell],
    x: Axis,
    y: Quantity,
    name: impl Fn(&Cell) -> String,
    x_of: impl Fn(&Cell, &Record) -> Option<f64>,
) -> Plot {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for cell in cells {
        let points: Vec<_> = cell
            .answers()
            .filter_map(|record| {
                Some(Point {
                    x: x_of(cell, record)?,
                    y: record.number(y.field)?,
                })
            })
            .collect();
        if !points.is_empty() {
            groups.entry(name(cell)).or_default().push(points);
        }
    }
    let series = groups
        .into_iter()
        .map(|(name, groups)| Series { name, groups })
        .collect();
    Plot {
        title: y.title,
        x,
        series,
        has_medians: true,
    }
}
