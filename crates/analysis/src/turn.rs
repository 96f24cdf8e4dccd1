//! The requests of one agent turn, taken together.

use firstink_core::{Field, Outcome};

use crate::report::group;
use crate::request::View;

#[derive(Clone, Copy)]
pub struct Turn {
    /// From the start of the first request to the end of the last, with the tools' time between them.
    pub ms: Option<f64>,
    pub steps: u32,
    /// That of the last request, since an agent may get over a step that failed.
    pub outcome: Outcome,
}

/// The first request of each turn, standing for all of it. One without a `turn_id` is a turn by itself.
pub fn fold<'a>(views: &[View<'a>]) -> Vec<View<'a>> {
    let mut turns = group(views, |view| view.text(Field::TurnId));
    let alone = turns
        .remove(&None)
        .into_iter()
        .flatten()
        .map(|view| vec![view]);
    alone.chain(turns.into_values()).map(whole).collect()
}

fn whole(mut steps: Vec<View>) -> View {
    let order = |view: &View| {
        [Field::Time, Field::Step].map(|field| view.own.number(field).unwrap_or(0.0) as u64)
    };
    steps.sort_by_key(order);
    let (first, last) = (steps[0], steps[steps.len() - 1]);
    let lengths = steps.iter().map(|view| view.own.number(Field::TotalMs));
    let ends = steps.iter().map(|view| {
        Some(
            view.own.number(Field::Time)? - first.own.number(Field::Time)?
                + view.own.number(Field::TotalMs)?,
        )
    });
    // Rows without a time can only be taken to follow each other without a pause.
    let ms = ends
        .into_iter()
        .try_fold(0.0, |latest, end| Some(end?.max(latest)))
        .or_else(|| lengths.sum());
    View {
        turn: Some(Turn {
            ms,
            steps: steps.len() as u32,
            outcome: last.outcome(),
        }),
        ..first
    }
}
