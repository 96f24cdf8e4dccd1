//! What many requests show: whether they are slow, in what way, in which segment, and where.

pub mod concentration;
mod excess;
pub mod findings;
mod periodic;
mod prose;
mod ranked;
pub mod shapes;
mod surfaces;

use findings::{Diagnosis, Verdict};
use firstink_core::Field;
use ranked::{HEALTHY_SHARE, MIN_N, MIN_SLOW, Ranked, at, rank, weight};
use shapes::Shape;

use super::drawn::Drawn;
use super::joined::{Joined, take_census};
use super::query::Query;
use super::scope::Scope;
use super::slowest::slowest_in;
use crate::model::column::{Column, List};
use crate::model::error::QueryError;
use crate::model::metric::Metric;
use crate::stats::sample::rounded;
use crate::table::source::Table;

/// Looks at the requests that match a query. Of many it judges an even sample, and seeks the slowest among all.
pub fn diagnose(query: &Query, table: &dyn Table) -> Result<Diagnosis, QueryError> {
    let Some(scope) = Scope::of(query, table)? else {
        return Ok(Diagnosis {
            budget_ms: query.budget_ms.unwrap_or(surfaces::USUAL_BUDGET_MS),
            conclusion: "No records match.".into(),
            ..Diagnosis::default()
        });
    };
    of_drawn(query, &scope, &Drawn::from(&scope, columns().collect())?)
}

/// What a diagnosis reads of each row that is drawn.
pub fn columns() -> impl Iterator<Item = Column> {
    let signs = [Field::Buffered, Field::Retries, Field::Timeouts].map(Column::Field);
    let causes = concentration::CAUSES.iter().cloned();
    causes.chain(signs).chain([Column::Names(List::Segments)])
}

pub fn of_drawn(query: &Query, scope: &Scope, drawn: &Drawn) -> Result<Diagnosis, QueryError> {
    let judged = surfaces::worst(scope.metric, &drawn.rows, query);
    let ranked = rank(scope.metric, &judged.rows);
    let fast_count = ranked.partition_point(|(value, _)| *value <= judged.budget_ms);
    let slow = &ranked[fast_count..];
    let share = weight(slow) / weight(&ranked);
    let verdict = if ranked.len() < MIN_N || !scope.metric.is_time() {
        Verdict::TooFew
    } else if share < HEALTHY_SHARE {
        Verdict::Healthy
    } else if slow.len() < MIN_SLOW {
        Verdict::TooFew
    } else {
        Verdict::Slow
    };
    let points = take_census(scope.table, &query.row_filters())?;
    let mut diagnosis = Diagnosis {
        verdict,
        metric: Some(scope.metric.to_string()),
        surface: judged.surface.map(str::to_owned),
        budget_ms: judged.budget_ms,
        sampled: (drawn.share < 1.0).then(|| rounded(drawn.share)),
        n: ranked.len(),
        slow: slow.len(),
        joined: points.into_iter().map(Joined::from).collect(),
        slowest: slowest_in(scope)?,
        ..Diagnosis::default()
    };
    if verdict == Verdict::Slow {
        blame(&mut diagnosis, scope.metric, &ranked, &drawn.tags, share);
    }
    prose::finish(&mut diagnosis, scope, &judged, share);
    Ok(diagnosis)
}

/// Names the shapes, the segment and the labels, unless chance explains the `share` of slow requests.
fn blame(
    diagnosis: &mut Diagnosis,
    metric: Metric,
    ranked: &[Ranked],
    tags: &[Column],
    share: f64,
) {
    let budget_ms = diagnosis.budget_ms;
    let (fast, slow) = ranked.split_at(ranked.len() - diagnosis.slow);
    let labels = concentration::find(ranked, tags, budget_ms);
    let shapes = shapes::of(ranked, fast.len(), budget_ms, &labels);
    // Healthy traffic is now and then a little over 1%, with requests that are a little late.
    let chance = 1.645 * (HEALTHY_SHARE * (1.0 - HEALTHY_SHARE) / ranked.len() as f64).sqrt();
    let has_pattern =
        shapes.iter().any(|(shape, _)| *shape != Shape::LongTail) || !labels.is_empty();
    let is_beyond_chance =
        share > HEALTHY_SHARE + chance || has_pattern || at(slow, 0.5) > 3.0 * budget_ms;
    if !is_beyond_chance {
        diagnosis.verdict = Verdict::TooFew;
        return;
    }
    let excess = excess::of(metric, fast, slow);
    diagnosis.evidence = prose::evidence(&shapes, excess.as_ref(), &labels, fast, slow);
    diagnosis.shapes = shapes.into_iter().map(|(shape, _)| shape).collect();
    diagnosis.dominant = excess.map(|excess| excess.segment);
    diagnosis.concentrated_in = labels;
}
