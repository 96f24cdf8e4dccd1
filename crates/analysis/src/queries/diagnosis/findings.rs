//! What a diagnosis says.

use serde::{Deserialize, Serialize};

use super::concentration::Concentration;
use super::onset::Onset;
use super::shapes::Shape;
use crate::queries::joined::Joined;
use crate::queries::slowest::SlowRequest;

/// Whether anything is wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// There are too few requests to tell.
    #[default]
    TooFew,
    /// Under 1% are slow, nothing else stands out, and no SLO is burning.
    Healthy,
    /// Too many are slow, or are given up once they are.
    Slow,
    /// Too many fail.
    Failing,
    /// Too many are given up before they are slow.
    GivingUp,
    /// The requests are healthy by the metric that was asked about, but an SLO on them is burning.
    Burning,
}

impl Verdict {
    /// Whether something is known to be wrong.
    pub fn is_bad(self) -> bool {
        !matches!(self, Self::TooFew | Self::Healthy)
    }
}

/// The result of [`diagnose`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The verdict. If several things are wrong, it names the most common one.
    pub verdict: Verdict,
    /// The field that is judged.
    pub metric: Option<String>,
    /// The surface that is judged, if its SLO says what is slow.
    pub surface: Option<String>,
    /// Above this a request is slow. `None` for a metric that has no threshold.
    pub budget_ms: Option<f64>,
    /// The share of the requests that was sampled, if not all were read. `slowest` always covers
    /// all requests.
    pub sampled: Option<f64>,
    /// The requests that have the metric.
    pub n: usize,
    /// Those of them that are slow.
    pub slow: usize,
    /// The requests that failed.
    pub errors: usize,
    /// Those that were given up without the metric.
    pub gave_up: usize,
    /// What the distribution looks like.
    pub shapes: Vec<Shape>,
    /// The segment that holds most of the slow requests' excess time.
    pub dominant: Option<String>,
    /// The labels where each trouble gathers, strongest first.
    pub concentrated_in: Vec<Concentration>,
    /// When things changed for the worse, if they did within the period.
    pub onset: Option<Onset>,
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
    /// The 20 requests with the worst value.
    pub slowest: Vec<SlowRequest>,
}
