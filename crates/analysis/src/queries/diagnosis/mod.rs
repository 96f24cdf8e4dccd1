//! What many requests show: whether they are slow, fail or are given up; in what way, where, and since when.

mod advice;
pub mod cases;
pub mod concentration;
mod evidence;
mod examination;
mod excess;
pub mod findings;
mod incidence;
mod multimodal;
pub mod onset;
mod periodic;
mod problem;
mod prose;
pub mod shapes;
mod timeouts;
mod waits;

use std::cmp::Reverse;

use examination::{Examination, Suspicion, examine};
use findings::{Diagnosis, Verdict};
use problem::MIN_N;

use super::joined::{Joined, count_points_and_joins};
use super::query::Query;
use super::scope::Scope;
use super::slo::history::{Burn, History};
use super::slowest::slowest_of;
use super::surfaces::Surface;
use crate::model::error::QueryError;
use crate::model::metric::Metric;
use crate::stats::sorting::Sorting;
use crate::table::source::Table;

/// The threshold for a wait or a pause that has no SLO.
const DEFAULT_BUDGET_MS: f64 = 1_000.0;

/// Diagnoses the requests that match a query. If they are many, it judges an even sample, but still
/// seeks the slowest among all.
pub fn diagnose(query: &Query, table: &dyn Table) -> Result<Diagnosis, QueryError> {
    match Scope::of(query, table)? {
        Some(scope) => of_scope(query, &scope),
        None => Ok(Diagnosis {
            budget_ms: query.budget_ms.or(Some(DEFAULT_BUDGET_MS)),
            conclusion: "No records match.".into(),
            ..Diagnosis::default()
        }),
    }
}

/// Where SLOs give surfaces their own thresholds, the diagnosis is that of the one that does worst.
pub fn of_scope(query: &Query, scope: &Scope) -> Result<Diagnosis, QueryError> {
    let surfaces = Surface::all(query, scope)?;
    let mut all = Vec::new();
    for surface in &surfaces {
        all.push(OfSurface::examine(query, surface)?);
    }
    all.order_by_key(|it| Reverse(it.badness()));
    let worst = all.remove(0);
    let which = match (worst.surface.name(), all.len()) {
        (None, 0) => String::new(),
        (Some(name), 0) => format!(", on {name}"),
        (_, others) => format!(
            ", on {}, the worst of {} by their SLOs",
            worst.title(),
            others + 1
        ),
    };
    let when = match worst.burn {
        Some(Burn::Within { window, .. }) => format!(", in the last {window}"),
        _ => String::new(),
    };
    let Scope { metric, point, .. } = &worst.surface.scope;
    let mut diagnosis = worst.examination.diagnosis;
    diagnosis.surface = worst.surface.name().map(str::to_owned);
    diagnosis.scope = format!("{metric} at {point}{which}{when}: {}", diagnosis.scope);
    if worst.burn.is_some() {
        diagnosis.conclusion = format!("The SLO is burning. {}", diagnosis.conclusion);
    }
    for other in all.iter().filter(|it| it.is_bad()) {
        diagnosis.conclusion += &format!(" Something is wrong on {} too.", other.title());
    }
    if diagnosis.verdict == Verdict::Healthy {
        note_other_slos(&mut diagnosis, query, scope.table, &surfaces)?;
    }
    let points = count_points_and_joins(scope.table, &query.row_filters())?;
    diagnosis.joined = points.into_iter().map(Joined::from).collect();
    diagnosis.slowest = slowest_of(&surfaces)?;
    Ok(diagnosis)
}

struct OfSurface<'a> {
    surface: &'a Surface<'a>,
    examination: Examination,
    /// How its SLO is burning, if only that has shown that something is wrong.
    burn: Option<Burn>,
}

/// How badly a surface does. The first field that differs decides, so a surface with enough
/// requests to judge ranks above one with only a few.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Badness {
    is_bad: bool,
    has_enough: bool,
    per_million: u64,
    judged: usize,
}

impl<'a> OfSurface<'a> {
    fn examine(query: &Query, surface: &'a Surface<'a>) -> Result<Self, QueryError> {
        let budget_ms = match surface.slo {
            Some((_, slo)) => Some(slo.threshold_ms),
            None => budget_without_slo(query, surface.scope.metric),
        };
        let mut found = Self {
            surface,
            examination: examine(&surface.scope, budget_ms, Suspicion::None)?,
            burn: None,
        };
        if found.is_bad() {
            return Ok(found);
        }
        let Some((name, slo)) = surface.slo else {
            return Ok(found);
        };
        // The SLO counts every request, and judges the latest ones separately. So it may burn
        // although a sample of the whole period looks healthy.
        let table = surface.scope.table;
        let history = History::of(name, slo, query, table)?;
        found.burn = history.burn();
        let burning = match found.burn {
            None => None,
            Some(Burn::Throughout) => history.scope,
            Some(Burn::Within { length_ms, .. }) => {
                let mut latest = query.at_point_of(slo).on_surface(name);
                let start_ms = query.end_ms() - length_ms;
                latest.since_ms = Some(query.since_ms.map_or(start_ms, |ms| ms.max(start_ms)));
                Scope::for_metric(&latest, Some(slo.metric), table)?
            }
        };
        if let Some(scope) = burning {
            found.examination = examine(&scope, budget_ms, Suspicion::Burning)?;
        }
        Ok(found)
    }

    fn title(&self) -> &'a str {
        self.surface.name().unwrap_or("the surfaces without an SLO")
    }

    fn is_bad(&self) -> bool {
        self.burn.is_some() || self.examination.diagnosis.verdict.is_bad()
    }

    fn badness(&self) -> Badness {
        Badness {
            is_bad: self.is_bad(),
            has_enough: self.examination.judged >= MIN_N,
            per_million: (self.examination.share * 1e6) as u64,
            judged: self.examination.judged,
        }
    }
}

/// The threshold for a metric without an SLO. A whole answer may rightly take any time, so for its
/// length only the user can say what is too long.
fn budget_without_slo(query: &Query, metric: Metric) -> Option<f64> {
    if !metric.is_time() {
        None
    } else if metric.is_length() {
        query.budget_ms
    } else {
        query.budget_ms.or(Some(DEFAULT_BUDGET_MS))
    }
}

/// An SLO of another metric, or with another threshold, has no say in the diagnosis. It may be burning all the same.
fn note_other_slos(
    diagnosis: &mut Diagnosis,
    query: &Query,
    table: &dyn Table,
    examined: &[Surface],
) -> Result<(), QueryError> {
    for (name, slo) in &query.slos {
        let was_examined = examined.iter().any(|it| it.name() == Some(name));
        if was_examined || !query.admits_surface(name) {
            continue;
        }
        if History::of(name, slo, query, table)?.burn().is_some() {
            diagnosis.verdict = Verdict::Burning;
            diagnosis.conclusion = format!(
                "By this metric and budget little is slow, but the SLO of {name} is burning, which is on {}.",
                slo.metric
            );
            diagnosis.next_steps = vec![format!(
                "Diagnose the surface {name} with no metric and no budget of your own."
            )];
            break;
        }
    }
    Ok(())
}
