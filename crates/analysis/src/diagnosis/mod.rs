//! What many requests show: whether they are slow, in what way, in which segment, and where.

mod concentration;
mod excess;
mod periodic;
mod prose;
mod sampled;
mod shapes;
mod surfaces;

pub use concentration::Concentration;
use firstink_core::Field;
pub use sampled::Sampled;
use serde::{Deserialize, Serialize};
pub use shapes::Shape;

use crate::request::View;
use crate::selection::Selection;
use crate::waterfall::{dominant, segments};
use crate::{Joined, Query, Request, Segment};

const SLOWEST: usize = 20;

/// A smaller share of slow requests is healthy.
const HEALTHY_SHARE: f64 = 0.01;

/// With fewer requests, or fewer slow ones, nothing is blamed.
const MIN_N: usize = 20;
const MIN_SLOW: usize = 3;

/// A request with its value of the metric.
type Ranked<'a> = (f64, View<'a>);

/// Whether anything is wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// There are too few requests to tell.
    #[default]
    TooFew,
    /// Under 1% are slow.
    Healthy,
    /// More are.
    Slow,
}

/// The result of [`diagnose`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// Unless it is `Slow`, no shape, segment or label is named.
    pub verdict: Verdict,
    /// The field that is judged.
    pub metric: Option<String>,
    /// The surface that is judged, if its SLO says what is slow.
    pub surface: Option<String>,
    /// Above this a request is slow.
    pub budget_ms: f64,
    /// The share of the requests that was looked at, if not all were. `slowest` is of all in any case.
    pub sampled: Option<f64>,
    /// The requests that have the metric.
    pub n: usize,
    /// Those of them that are slow.
    pub slow: usize,
    /// What the distribution looks like.
    pub shapes: Vec<Shape>,
    /// The segment that holds most of the slow requests' excess time.
    pub dominant: Option<String>,
    /// The labels where slow requests gather, strongest first.
    pub concentrated_in: Vec<Concentration>,
    /// What was looked at.
    pub scope: String,
    /// What was found, in sentences.
    pub evidence: Vec<String>,
    /// What follows from it.
    pub conclusion: String,
    /// What to look at or try.
    pub next_steps: Vec<String>,
    /// For each vantage point, outermost first: how many of its records joined.
    pub joined: Vec<Joined>,
    /// The 20 requests with the highest value.
    pub slowest: Vec<Slow>,
}

/// One of the slowest requests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slow {
    /// Of its record.
    pub id: String,
    /// Its start, in Unix ms.
    pub time: Option<f64>,
    /// Of the metric.
    pub value: f64,
    /// The model.
    pub model: Option<String>,
    /// The route.
    pub route: Option<String>,
    /// As in its [`Waterfall`](crate::Waterfall).
    pub segments: Vec<Segment>,
    /// The largest of them.
    pub dominant: Option<String>,
}

/// Looks at the requests that match a query.
pub fn diagnose(query: &Query, requests: &[Request]) -> Diagnosis {
    let budget_ms = query.budget_ms.unwrap_or(surfaces::USUAL_BUDGET_MS);
    let nothing = || Diagnosis {
        budget_ms,
        conclusion: "No records match.".into(),
        ..Diagnosis::default()
    };
    query
        .select(requests)
        .map_or_else(nothing, |selection| Diagnosis::of(&selection, query))
}

impl Diagnosis {
    pub(crate) fn of(selection: &Selection, query: &Query) -> Self {
        let judged = surfaces::worst(selection, query);
        let (ranked, budget_ms) = (selection.metric.ranked(&judged.views), judged.budget_ms);
        let (fast, slow) =
            ranked.split_at(ranked.partition_point(|(value, _)| *value <= budget_ms));
        let share = weight(slow) / weight(&ranked);
        let verdict = match () {
            () if ranked.len() < MIN_N || !selection.metric.is_time() => Verdict::TooFew,
            () if share < HEALTHY_SHARE => Verdict::Healthy,
            () if slow.len() < MIN_SLOW => Verdict::TooFew,
            () => Verdict::Slow,
        };
        let mut diagnosis = Self {
            verdict,
            metric: Some(selection.metric.to_string()),
            surface: judged.surface.map(str::to_owned),
            budget_ms,
            n: ranked.len(),
            slow: slow.len(),
            joined: selection.joined.clone(),
            slowest: ranked.iter().rev().take(SLOWEST).map(Slow::of).collect(),
            ..Self::default()
        };
        if verdict == Verdict::Slow {
            let labels = concentration::find(&ranked, budget_ms);
            let shapes = shapes::of(&ranked, fast.len(), budget_ms, &labels);
            // Healthy traffic is now and then a little over 1%, with requests that are a little late.
            let chance =
                1.645 * (HEALTHY_SHARE * (1.0 - HEALTHY_SHARE) / ranked.len() as f64).sqrt();
            let has_pattern =
                shapes.iter().any(|(shape, _)| *shape != Shape::LongTail) || !labels.is_empty();
            if share > HEALTHY_SHARE + chance || has_pattern || at(slow, 0.5) > 3.0 * budget_ms {
                let excess = excess::of(selection.metric, fast, slow);
                diagnosis.evidence = prose::evidence(&shapes, excess.as_ref(), &labels, fast, slow);
                diagnosis.shapes = shapes.into_iter().map(|(shape, _)| shape).collect();
                (diagnosis.dominant, diagnosis.concentrated_in) =
                    (excess.map(|excess| excess.segment), labels);
            } else {
                diagnosis.verdict = Verdict::TooFew;
            }
        }
        prose::finish(&mut diagnosis, selection, &judged, share);
        diagnosis
    }
}

impl Slow {
    fn of(&(value, view): &Ranked) -> Self {
        let segments = segments(view.request);
        let [id, model, route] = [Field::Id, Field::Model, Field::Route]
            .map(|field| view.text(field).map(str::to_owned));
        let dominant = dominant(&segments).map(|segment| segment.name.clone());
        Self {
            id: id.unwrap_or_default(),
            time: view.request.start_ms(),
            value,
            model,
            route,
            segments,
            dominant,
        }
    }
}

fn weight(ranked: &[Ranked]) -> f64 {
    ranked.iter().map(|(_, view)| view.weight()).sum()
}

/// At most `most` of them, evenly spread over the ranks.
fn thinned<'a>(ranked: &[Ranked<'a>], most: usize) -> Vec<Ranked<'a>> {
    ranked
        .iter()
        .copied()
        .step_by(ranked.len().div_ceil(most).max(1))
        .collect()
}

/// The value at this share of the ranks, without weights. The list must not be empty.
fn at(ranked: &[Ranked], share: f64) -> f64 {
    ranked[((ranked.len() - 1) as f64 * share).round() as usize].0
}
