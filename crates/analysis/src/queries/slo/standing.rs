//! How each SLO stands, by the stored records.

use serde::{Deserialize, Serialize};

use super::alerts::Alert;
use super::history::History;
use super::settings::Slo;
use crate::model::error::QueryError;
use crate::model::point::VantagePoint;
use crate::queries::budget::{Standing, min_requests_for};
use crate::queries::missing::{MIN_SEEN_SHARE, Missing};
use crate::queries::query::Query;
use crate::stats::sample::rounded;
use crate::table::source::Table;

/// One surface against its SLO.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SloStanding {
    /// The surface's name.
    pub surface: String,
    /// What is judged.
    pub metric: String,
    /// Above this a request is a breach.
    pub threshold_ms: f64,
    /// The share of requests that must be no breach.
    pub target: f64,
    /// The SLO's window, such as `30d`.
    pub window: String,
    /// Whose records were read.
    #[serde(flatten)]
    pub point: Option<VantagePoint>,
    /// The verdict.
    pub standing: Standing,
    /// The requests in the window that could be judged, unweighted.
    pub n: usize,
    /// The breaches among them.
    pub breaches: usize,
    /// The requests in the window that could not be judged.
    #[serde(flatten)]
    pub missing: Missing,
    /// The share that is no breach, with sampling allowed for.
    pub met: Option<f64>,
    /// The share of the error budget that is left. It is negative once that is overspent.
    pub budget_left: Option<f64>,
    /// The burn rates of the latest hour, six hours and three days.
    pub burn_rates: Vec<BurnRate>,
    /// `page` or `ticket`, if one of the generated rules would fire.
    pub alert: Option<String>,
}

/// How fast an error budget goes. At 1, it lasts exactly as long as its window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BurnRate {
    /// The window that the rate is measured over, such as `6h`.
    pub window: String,
    /// `None` if there was no request.
    pub rate: Option<f64>,
}

/// Returns the standing of each SLO of the query. The windows end at the query's `until`, or now.
/// The counts are always exact.
pub fn slo_standings(query: &Query, table: &dyn Table) -> Result<Vec<SloStanding>, QueryError> {
    let one = |(surface, slo): (&String, &Slo)| {
        let window = Query {
            since_ms: None,
            not_before_ms: Some(query.end_ms() - slo.window_ms),
            ..query.clone()
        };
        standing(surface, slo, History::of(surface, slo, &window, table)?)
    };
    query.slos.iter().map(one).collect()
}

fn standing(surface: &str, slo: &Slo, history: History) -> Result<SloStanding, QueryError> {
    let all = history.whole();
    let allowed = 1.0 - slo.target;
    let burn_rate = |alert: Alert| {
        let (window, length_ms) = alert.long;
        let share = history.latest(length_ms).share();
        BurnRate {
            window: window.into(),
            rate: share.map(|share| rounded(share / allowed)),
        }
    };
    let budget_left = all.share().map(|share| rounded(1.0 - share / allowed));
    let missing = match &history.scope {
        Some(scope) => Missing::of(scope, slo.limit(), &history.subgroups)?,
        None => Missing::default(),
    };
    let standing = if history.is_broken(all) {
        Standing::Broken
    } else if !all.has_at_least(min_requests_for(slo.target)) || missing.saw_under(MIN_SEEN_SHARE) {
        Standing::TooFew
    } else {
        Standing::Holds
    };
    Ok(SloStanding {
        surface: surface.into(),
        metric: slo.metric.to_string(),
        threshold_ms: slo.threshold_ms,
        target: slo.target,
        window: slo.window.clone(),
        standing,
        missing,
        n: all.judged.n,
        breaches: all.breaches.n,
        met: all.share().map(|share| rounded(1.0 - share)),
        budget_left,
        burn_rates: slo.alerts().map(burn_rate).collect(),
        alert: history.firing().map(|alert| alert.severity.into()),
        point: history.scope.map(|scope| scope.point),
    })
}
