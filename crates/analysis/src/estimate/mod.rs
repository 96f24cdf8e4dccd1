//! What wait to expect of a model, for a router: a table of what like requests took.

mod calibration;
mod route;
mod routing;

pub use calibration::Calibration;
pub(crate) use calibration::{CLOSE, prediction_ratio};
use firstink_core::Field;
pub use route::{Candidate, Decision, Route};
pub(crate) use routing::Routing;
use serde::{Deserialize, Serialize};

use crate::dimension::natural;
use crate::report::group;
use crate::request::View;
use crate::sample::rounded;
use crate::{Dimension, Figures, InvalidQuery, Metric, Point, Query, Request};

/// With fewer values there is none beyond p95, and no estimate is given.
pub(crate) const MIN_N: usize = 20;

const LABELS: &str = "model,input_bucket,cache,reasoning_budget";

/// The result of [`estimate`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimates {
    /// What is estimated. `None` if no record matches.
    pub metric: Option<String>,
    /// Whose records were read.
    #[serde(flatten)]
    pub point: Option<Point>,
    /// The share of the requests that was looked at, if not all were.
    pub sampled: Option<f64>,
    /// One for each kind of request that was seen, as far as it is like the one that was asked about.
    pub estimates: Vec<Estimate>,
    /// Where to send the request, if candidates were given.
    pub route: Option<Route>,
    /// For each model whose records have `predicted_ms`.
    pub calibration: Vec<Calibration>,
}

impl Estimates {
    /// Says that they rest on this share of the requests.
    pub fn of_share(self, share: f64) -> Self {
        Self {
            sampled: (share < 1.0).then(|| rounded(share)),
            ..self
        }
    }
}

/// What one kind of request takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The label.
    pub model: Option<String>,
    /// The label.
    pub input_bucket: Option<String>,
    /// The label.
    pub cache: Option<String>,
    /// The label.
    pub reasoning_budget: Option<String>,
    /// Whether `n` is enough. If not, the figures are null.
    pub known: bool,
    /// The requests that it rests on.
    pub n: usize,
    /// Those that failed, beside them.
    pub errors: usize,
    /// The median.
    pub p50: Option<f64>,
    /// The 95th percentile.
    pub p95: Option<f64>,
    /// Whether `n` is enough to trust that.
    pub tail_ok: bool,
    /// The median first token, which is what the request's record should get as `predicted_ms`.
    pub predicted_ms: Option<f64>,
}

impl Estimate {
    fn of(labels: Vec<Option<String>>, metric: Metric, views: &[View]) -> Self {
        let [model, input_bucket, cache, reasoning_budget] = labels.try_into().unwrap_or_default();
        let Figures {
            n,
            errors,
            p50,
            p95,
            tail_ok,
            ..
        } = Figures::of(metric, views);
        let (known, first_token) = (
            n >= MIN_N,
            Figures::of(Metric::from_field(Field::FirstTokenMs), views),
        );
        let [p50, p95, predicted_ms] = [p50, p95, first_token.p50].map(|ms| ms.filter(|_| known));
        Self {
            model,
            input_bucket,
            cache,
            reasoning_budget,
            known,
            n,
            errors,
            p50,
            p95,
            tail_ok,
            predicted_ms,
        }
    }
}

/// A surface's SLO gives the metric and the vantage point. Requests from every surface count, so that
/// a model that this one has never used has an estimate too.
pub fn estimate(query: &Query, requests: &[Request]) -> Result<Estimates, InvalidQuery> {
    let (routing, labels) = (&query.routing, Dimension::parse_list(LABELS)?);
    let slo = routing.slo(query)?;
    let promise = route::promise(query, slo)?;
    let own = slo.map_or_else(|| query.clone(), |slo| query.at_point_of(slo));
    let selection = own.select_for(query.metric.or(slo.map(|slo| slo.metric)), requests);
    let views = selection
        .as_ref()
        .map_or(&[][..], |selection| &selection.views);
    let metric = selection
        .as_ref()
        .map_or(Metric::from_field(Field::FirstTokenMs), |selection| {
            selection.metric
        });
    let alike = routing.alike(views);
    let mut kinds: Vec<_> = group(&alike, |view| {
        labels.iter().map(|it| it.of(view)).collect::<Vec<_>>()
    })
    .into_iter()
    .collect();
    kinds.sort_by(|a, b| a.0.iter().map(natural).cmp(b.0.iter().map(natural)));
    Ok(Estimates {
        metric: selection.as_ref().map(|_| metric.to_string()),
        point: selection.as_ref().map(|selection| selection.point.clone()),
        sampled: None,
        estimates: kinds
            .into_iter()
            .map(|(key, views)| Estimate::of(key, metric, &views))
            .collect(),
        route: promise.map(|promise| route::decide(routing, metric, promise, &alike)),
        calibration: calibration::by_model(views),
    })
}
