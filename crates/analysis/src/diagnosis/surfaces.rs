//! What counts as slow. A completion and a piece of research have nothing in common, so where SLOs
//! give the surfaces different thresholds, the one that does worst against its own is diagnosed.

use firstink_core::Field;

use super::{MIN_N, MIN_SLOW};
use crate::Query;
use crate::report::group;
use crate::request::View;
use crate::selection::Selection;

pub const USUAL_BUDGET_MS: f64 = 1_000.0;

pub struct Judged<'a> {
    pub views: Vec<View<'a>>,
    pub budget_ms: f64,
    /// The one whose SLO gave the budget.
    pub surface: Option<&'a str>,
    /// How many there were to choose from.
    pub among: usize,
}

pub fn worst<'a>(selection: &Selection<'a>, query: &Query) -> Judged<'a> {
    let has_say = |surface: &&str| query.budget_ms.is_none() && query.slos.contains_key(*surface);
    let groups = group(&selection.views, |view| {
        view.text(Field::Surface).filter(has_say)
    });
    let (among, usual_ms) = (groups.len(), query.budget_ms.unwrap_or(USUAL_BUDGET_MS));
    let all = groups.into_iter().map(|(surface, views)| {
        let budget_ms = surface
            .and_then(|surface| query.slos.get(surface))
            .map_or(usual_ms, |slo| slo.threshold_ms);
        Judged {
            views,
            budget_ms,
            surface,
            among,
        }
    });
    // One about which something can be said goes before one with a few requests.
    let badness = |judged: &Judged| {
        let values: Vec<_> = judged
            .views
            .iter()
            .filter_map(|&view| selection.metric.of(view))
            .collect();
        let slow = values
            .iter()
            .filter(|&&value| value > judged.budget_ms)
            .count();
        (
            values.len() >= MIN_N,
            slow >= MIN_SLOW,
            slow * 1_000_000 / values.len().max(1),
            values.len(),
        )
    };
    all.max_by_key(badness).unwrap_or(Judged {
        views: Vec::new(),
        budget_ms: usual_ms,
        surface: None,
        among: 1,
    })
}
