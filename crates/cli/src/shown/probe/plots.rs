//! Which plots show an experiment.

use firstink_core::{Field, Record};
use firstink_probe::{Cell, Labels};
use indexmap::{IndexMap, IndexSet};

use crate::html::{Axis, Plot, Series};

type Label = (&'static str, fn(&Labels) -> Option<String>);

const FIRST_TOKEN: (Field, &str) = (Field::FirstTokenMs, "First token, ms");
const RATE: (Field, &str) = (Field::TokensPerS, "Decode rate of a stream, tokens/s");

/// `varied` are the labels that tell models and channels apart.
pub fn of(cells: &[Cell], varied: &[Label]) -> Vec<Plot> {
    let name = |cell: &Cell, more: &str| {
        let parts = varied
            .iter()
            .filter_map(|(_, label)| label(&cell.labels))
            .chain((!more.is_empty()).then(|| more.into()));
        parts.collect::<Vec<_>>().join(", ")
    };
    let along = |x, title, y, more: fn(&Labels) -> &str| {
        let place = |_: &Cell, record: &Record| {
            record.number(x).or(record
                .number(Field::TargetTokens)
                .filter(|_| x == Field::InputTokens))
        };
        plot(
            cells,
            Axis::Numbers(title),
            y,
            |cell| name(cell, more(&cell.labels)),
            place,
        )
    };
    let across = |title, y, kind: fn(&Labels) -> String| {
        let kinds: IndexSet<_> = cells.iter().map(|cell| kind(&cell.labels)).collect();
        let place = |cell: &Cell, _: &Record| {
            kinds
                .get_index_of(&kind(&cell.labels))
                .map(|index| index as f64)
        };
        plot(
            cells,
            Axis::Kinds(title, kinds.iter().cloned().collect()),
            y,
            |cell| name(cell, ""),
            place,
        )
    };
    let width = |labels: &Labels| labels.concurrency.unwrap_or(1).to_string();
    let kind = |labels: &Labels| {
        if labels.variant.is_empty() {
            labels.phase.clone()
        } else {
            labels.variant.clone()
        }
    };
    let plots = match cells[0].labels.experiment.as_str() {
        "cold_warm" => vec![along(
            Field::InputTokens,
            "Prompt tokens",
            FIRST_TOKEN,
            |it| &it.phase,
        )],
        "length" => vec![along(
            Field::InputTokens,
            "Prompt tokens",
            FIRST_TOKEN,
            |_| "",
        )],
        "replay" => {
            vec![along(Field::Step, "Turn", FIRST_TOKEN, |it| &it.variant).without_medians()]
        }
        "concurrency" => vec![
            across("Streams at once", FIRST_TOKEN, width),
            across("Streams at once", RATE, width),
        ],
        "decode" => vec![across("", RATE, |_| String::new())],
        "ab" => vec![
            across("", FIRST_TOKEN, kind),
            across("", (Field::TotalMs, "Whole answer, ms"), kind),
        ],
        _ => vec![across("", FIRST_TOKEN, kind)],
    };
    plots
        .into_iter()
        .filter(|plot| !plot.series.is_empty())
        .collect()
}

fn plot(
    cells: &[Cell],
    x: Axis,
    (field, title): (Field, &'static str),
    name: impl Fn(&Cell) -> String,
    place: impl Fn(&Cell, &Record) -> Option<f64>,
) -> Plot {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for cell in cells {
        let points: Vec<_> = cell
            .answers()
            .filter_map(|record| Some([place(cell, record)?, record.number(field)?]))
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
        title,
        x,
        series,
        has_medians: true,
    }
}
