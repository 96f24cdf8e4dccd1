//! What counts as slow. A completion and a piece of research have nothing in common, so where SLOs
//! give the surfaces different thresholds, the one that does worst against its own is diagnosed.

use firstink_core::Field;

use super::ranked::{MIN_N, MIN_SLOW};
use crate::model::column::Column;
use crate::model::metric::Metric;
use crate::queries::query::Query;
use crate::table::block::{Block, RowRef};

pub const USUAL_BUDGET_MS: f64 = 1_000.0;

pub struct Judged<'a> {
    pub rows: Vec<RowRef<'a>>,
    pub budget_ms: f64,
    /// The one whose SLO gave the budget.
    pub surface: Option<&'a str>,
    /// How many there were to choose from.
    pub among: usize,
}

/// The first field that differs decides. So a surface about which something can be said goes before
/// one with a few requests.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Badness {
    has_enough: bool,
    has_enough_slow: bool,
    slow_per_million: u64,
    n: u64,
}

pub fn worst<'a>(metric: Metric, rows: &'a Block, query: &Query) -> Judged<'a> {
    let has_say = |surface: &&str| query.budget_ms.is_none() && query.slos.contains_key(*surface);
    let mut groups = Vec::<(_, Vec<_>)>::new();
    for row in rows.rows() {
        let surface = row.str(&Column::Field(Field::Surface)).filter(has_say);
        match groups.binary_search_by_key(&surface, |(surface, _)| *surface) {
            Ok(index) => groups[index].1.push(row),
            Err(index) => groups.insert(index, (surface, vec![row])),
        }
    }
    let among = groups.len().max(1);
    let usual_ms = query.budget_ms.unwrap_or(USUAL_BUDGET_MS);
    let judged = |(surface, rows): (Option<&'a str>, _)| {
        let slo = surface.and_then(|surface| query.slos.get(surface));
        Judged {
            rows,
            budget_ms: slo.map_or(usual_ms, |slo| slo.threshold_ms),
            surface,
            among,
        }
    };
    let worst = groups
        .into_iter()
        .map(judged)
        .max_by_key(|it| badness(metric, it));
    worst.unwrap_or_else(|| judged((None, Vec::new())))
}

fn badness(metric: Metric, judged: &Judged) -> Badness {
    let values: Vec<_> = judged
        .rows
        .iter()
        .filter_map(|row| metric.of(row))
        .collect();
    let slow = values.iter().filter(|&&it| it > judged.budget_ms).count();
    let n = values.len() as u64;
    Badness {
        has_enough: values.len() >= MIN_N,
        has_enough_slow: slow >= MIN_SLOW,
        slow_per_million: slow as u64 * 1_000_000 / n.max(1),
        n,
    }
}
