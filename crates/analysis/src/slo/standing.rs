//! How each SLO stands, by the stored records.

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::alerts::{Alert, MIN_RECORDS};
use super::{ABANDONED_GRACE_MS, Slo};
use crate::budget::needs;
use crate::sample::rounded;
use crate::{Dimension, Judge, Point, Query, Request, Standing, Windows};

/// One surface against its SLO.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SloStanding {
    /// The label.
    pub surface: String,
    /// What is judged.
    pub metric: String,
    /// Above this a request is a breach.
    pub threshold_ms: f64,
    /// The share of requests that must be no breach.
    pub target: f64,
    /// Such as `30d`.
    pub window: String,
    /// Whose records were read.
    #[serde(flatten)]
    pub point: Option<Point>,
    /// The verdict.
    pub standing: Standing,
    /// The requests in the window that could be judged, unweighted.
    pub n: usize,
    /// The breaches among them.
    pub breaches: usize,
    /// The share that is no breach, with sampling allowed for.
    pub met: Option<f64>,
    /// The share of the error budget that is left. It is negative once that is overspent.
    pub budget_left: Option<f64>,
    /// For the latest hour, six hours and three days.
    pub burn_rates: Vec<BurnRate>,
    /// `page` or `ticket`, if one of the generated rules would fire.
    pub alert: Option<String>,
}

/// How fast an error budget goes. At 1, it lasts exactly as long as its window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BurnRate {
    /// Such as `6h`.
    pub window: String,
    /// `None` if there was no request.
    pub rate: Option<f64>,
}

impl Query {
    /// The same query for the period that the longest of its SLOs covers.
    #[must_use]
    pub fn over_slo_windows(self) -> Self {
        let longest_ms = self
            .slos
            .values()
            .map(|slo| slo.window_ms)
            .fold(0.0, f64::max);
        Self {
            period: [Some(self.end_ms() - longest_ms), self.period[1]],
            ..self
        }
    }

    fn end_ms(&self) -> f64 {
        self.period[1].unwrap_or(self.now_ms)
    }
}

/// One for each SLO of the query. The windows end at its `until`, or now.
pub fn slo_standings(query: &Query, requests: &[Request]) -> Vec<SloStanding> {
    let mut judges = slo_judges(query);
    judges.iter_mut().for_each(|judge| judge.take_all(requests));
    slo_verdicts(query, judges)
}

/// The first half of [`slo_standings`], for requests that are not at hand yet.
pub fn slo_judges(query: &Query) -> Vec<Judge> {
    let judge = |(surface, slo): (&String, &Slo)| {
        let mut own = query.at_point_of(slo);
        own.period[0] = None;
        own.filters
            .push((Dimension::of_field(Field::Surface), surface.clone()));
        let windows = Windows {
            starts: window_starts(slo, query),
            settled_ms: query.now_ms - ABANDONED_GRACE_MS,
        };
        Judge::new(&own, slo.limit(), Some(windows))
    };
    query.slos.iter().map(judge).collect()
}

/// The second half, once the judges have had them.
pub fn slo_verdicts(query: &Query, judges: Vec<Judge>) -> Vec<SloStanding> {
    query
        .slos
        .iter()
        .zip(judges)
        .map(|((surface, slo), judge)| standing(surface, slo, query, judge))
        .collect()
}

fn window_starts(slo: &Slo, query: &Query) -> Vec<f64> {
    let lengths = slo
        .alerts()
        .flat_map(|alert| [alert.long.1, alert.short.1])
        .chain([slo.window_ms]);
    lengths
        .map(|length_ms| query.end_ms() - length_ms)
        .collect()
}

fn standing(surface: &str, slo: &Slo, query: &Query, mut judge: Judge) -> SloStanding {
    let ((point, verdicts), starts) = (judge.finish(), window_starts(slo, query));
    // A row without a time is in the whole window, and in none of the recent ones.
    let latest = |length_ms: f64, untimed: bool| {
        verdicts.since(query.end_ms() - length_ms, &starts, untimed)
    };
    let (all, allowed) = (latest(slo.window_ms, true), 1.0 - slo.target);
    let fires = |Alert {
                     long, short, share, ..
                 }: &Alert| {
        let [long, short] = [long, short].map(|window| latest(window.1, false));
        long.n >= MIN_RECORDS
            && [long, short]
                .iter()
                .all(|tally| tally.share().is_some_and(|own| own > *share))
    };
    let burn_rate = |Alert { long, .. }| BurnRate {
        window: long.0.into(),
        rate: latest(long.1, false)
            .share()
            .map(|share| rounded(share / allowed)),
    };
    let budget_left = all.share().map(|share| rounded(1.0 - share / allowed));
    SloStanding {
        surface: surface.into(),
        metric: slo.metric.to_string(),
        threshold_ms: slo.threshold_ms,
        target: slo.target,
        window: slo.window.clone(),
        point,
        standing: match budget_left {
            _ if all.n < needs(slo.target) => Standing::TooFew,
            Some(..0.0) => Standing::Broken,
            _ => Standing::Holds,
        },
        n: all.n,
        breaches: all.breaches,
        met: all.share().map(|share| rounded(1.0 - share)),
        budget_left,
        burn_rates: slo.alerts().map(burn_rate).collect(),
        alert: slo.alerts().find(fires).map(|alert| alert.severity.into()),
    }
}

impl Query {
    /// The same query at an SLO's vantage point, unless it names its own.
    pub(crate) fn at_point_of(&self, slo: &Slo) -> Self {
        if self.vantage.is_some() || self.hop.is_some() {
            return self.clone();
        }
        Self {
            vantage: slo.vantage,
            hop: slo.hop.clone(),
            ..self.clone()
        }
    }
}
