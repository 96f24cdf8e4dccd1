//! How each SLO stands, by the stored records.

use firstink_core::{Field, Outcome};
use serde::{Deserialize, Serialize};

use super::alerts::{Alert, MIN_RECORDS_FOR_ALERT};
use super::settings::{ABANDONED_GRACE_MS, Slo};
use crate::model::column::Column;
use crate::model::dimension::Dimension;
use crate::model::error::QueryError;
use crate::model::group_key::GroupKey;
use crate::model::point::Point;
use crate::queries::budget::{Standing, needs};
use crate::queries::limit::{Limit, Tally};
use crate::queries::query::Query;
use crate::queries::scope::Scope;
use crate::queries::summary::Part;
use crate::stats::distribution::Precision;
use crate::stats::sample::rounded;
use crate::table::source::Table;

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

/// One for each SLO of the query. The windows end at its `until`, or now. The counts are always exact.
pub fn slo_standings(query: &Query, table: &dyn Table) -> Result<Vec<SloStanding>, QueryError> {
    let one = |(surface, slo): (&String, &Slo)| {
        let history = History::of(surface, slo, query, table)?;
        Ok(standing(surface, slo, history))
    };
    query.slos.iter().map(one).collect()
}

/// The requests of an SLO's window, by how long ago they were.
struct History {
    point: Option<Point>,
    limit: Limit,
    /// Those of the SLO's own window and of its alerts, from the longest to the shortest.
    lengths_ms: Vec<f64>,
    /// The first key of each is how many of the windows it lies in.
    parts: Vec<Part>,
}

impl History {
    fn of(surface: &str, slo: &Slo, query: &Query, table: &dyn Table) -> Result<Self, QueryError> {
        let end_ms = query.until_ms.unwrap_or(query.now_ms);
        let mut own = query.at_point_of(slo);
        own.since_ms = None;
        own.not_before_ms = Some(end_ms - slo.window_ms);
        let label = Dimension::of_column(Column::Field(Field::Surface));
        own.filters.push((label, surface.into()));

        let of_alerts = slo.alerts().flat_map(|alert| [alert.long.1, alert.short.1]);
        let mut lengths_ms: Vec<_> = of_alerts.chain([slo.window_ms]).collect();
        lengths_ms.sort_unstable_by(|a, b| b.total_cmp(a));
        let mut history = Self {
            point: None,
            limit: slo.limit(),
            lengths_ms,
            parts: Vec::new(),
        };
        let Some(mut scope) = Scope::for_metric(&own, Some(slo.metric), table)? else {
            return Ok(history);
        };
        // Only the side of the threshold matters, and not the values.
        scope.precision = Precision::Rounded;
        let starts = history.lengths_ms.iter().map(|ms| end_ms - ms).collect();
        let settled_ms = query.now_ms - ABANDONED_GRACE_MS;
        [history.parts] = scope.ask([history.limit.question(vec![
            GroupKey::Band(Column::TIME, starts),
            GroupKey::Band(Column::Field(Field::Received), vec![settled_ms.next_up()]),
        ])])?;
        history.parts.retain(|part| {
            let is_recent = part.key[1].index() == Some(1);
            !(is_recent && part.ending.outcome == Outcome::Abandoned)
        });
        history.point = Some(scope.point);
        Ok(history)
    }

    /// A row without a time is in the whole window, and in none of the recent ones.
    fn whole(&self) -> Tally {
        self.limit.tally(&self.parts)
    }

    fn latest(&self, length_ms: f64) -> Tally {
        let as_long = self
            .lengths_ms
            .iter()
            .filter(|&&ms| ms >= length_ms)
            .count();
        let lies_within = |part: &&Part| part.key[0].index() >= Some(as_long as i64);
        self.limit.tally(self.parts.iter().filter(lies_within))
    }

    fn fires(&self, alert: &Alert) -> bool {
        let long = self.latest(alert.long.1);
        let short = self.latest(alert.short.1);
        let is_over = |tally: Tally| tally.share() > Some(alert.share);
        long.judged.n >= MIN_RECORDS_FOR_ALERT && is_over(long) && is_over(short)
    }
}

fn standing(surface: &str, slo: &Slo, history: History) -> SloStanding {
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
    let firing = slo.alerts().find(|alert| history.fires(alert));
    SloStanding {
        surface: surface.into(),
        metric: slo.metric.to_string(),
        threshold_ms: slo.threshold_ms,
        target: slo.target,
        window: slo.window.clone(),
        standing: match budget_left {
            _ if all.judged.n < needs(slo.target) => Standing::TooFew,
            Some(..0.0) => Standing::Broken,
            _ => Standing::Holds,
        },
        n: all.judged.n,
        breaches: all.breaches.n,
        met: all.share().map(|share| rounded(1.0 - share)),
        budget_left,
        burn_rates: slo.alerts().map(burn_rate).collect(),
        alert: firing.map(|alert| alert.severity.into()),
        point: history.point,
    }
}
