//! The requests that an SLO judges, by how long ago they were.

use firstink_core::{Field, Outcome};

use super::alerts::{Alert, MIN_RECORDS_FOR_ALERT};
use super::settings::{ABANDONED_GRACE_MS, Slo};
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::group_key::GroupKey;
use crate::queries::budget::min_requests_for;
use crate::queries::limit::BreachCounts;
use crate::queries::query::Query;
use crate::queries::scope::Scope;
use crate::queries::summary::Subgroup;
use crate::stats::distribution::Precision;
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;
use crate::table::source::Table;

/// The band of the records that were received so recently that a final record may still replace them.
const BAND_WITHIN_GRACE: i64 = 1;

pub struct History<'a> {
    slo: &'a Slo,
    /// `None` if no request matches.
    pub scope: Option<Scope<'a>>,
    /// The lengths of the SLO's own window and of its alerts' windows, from the longest to the
    /// shortest.
    lengths_ms: Vec<f64>,
    /// The first key of each subgroup says how many of the windows it lies in. The second says whether
    /// it was received within the grace period.
    pub subgroups: Vec<Subgroup>,
}

/// How an SLO's error budget is going too fast.
#[derive(Clone, Copy)]
pub enum Burn {
    /// In the window of this name and length, which ends with the query.
    Within {
        window: &'static str,
        length_ms: f64,
    },
    /// Over all the requests.
    Throughout,
}

impl<'a> History<'a> {
    /// Reads the surface's requests that match the query. The windows end at the query's `until`,
    /// or now.
    pub fn of(
        surface: &str,
        slo: &'a Slo,
        query: &Query,
        table: &'a dyn Table,
    ) -> Result<Self, QueryError> {
        let mut lengths_ms = vec![slo.window_ms];
        for alert in slo.alerts() {
            lengths_ms.extend([alert.long_ms(), alert.short_ms()]);
        }
        lengths_ms.order_by(|a, b| b.total_cmp(a));
        let own = query.at_point_of(slo).on_surface(surface);
        let mut scope = Scope::for_metric(&own, Some(slo.metric), table)?;
        let mut subgroups = Vec::new();
        if let Some(scope) = &mut scope {
            // Only the side of the threshold matters, and not the values.
            scope.precision = Precision::Rounded;
            let starts = lengths_ms.iter().map(|ms| query.end_ms() - ms).collect();
            let settled_ms = query.now_ms - ABANDONED_GRACE_MS;
            [subgroups] = scope.ask([slo.limit().question(vec![
                GroupKey::Band(Column::TIME, starts),
                GroupKey::Band(Column::Field(Field::Received), vec![settled_ms.next_up()]),
            ])])?;
        }
        subgroups.retain(|subgroup| {
            let is_recent = subgroup.key[1].index() == Some(BAND_WITHIN_GRACE);
            !(is_recent && subgroup.ending.outcome == Outcome::Abandoned)
        });
        Ok(Self {
            slo,
            scope,
            lengths_ms,
            subgroups,
        })
    }

    /// Counts all requests. A row without a time is among these, but in none of the recent windows.
    pub fn whole(&self) -> BreachCounts {
        self.slo
            .limit()
            .count_breaches(&Vec::from_iter(&self.subgroups))
    }

    pub fn latest(&self, length_ms: f64) -> BreachCounts {
        let as_long = self
            .lengths_ms
            .iter()
            .filter(|&&ms| ms >= length_ms)
            .count();
        let lies_within = |subgroup: &&Subgroup| subgroup.key[0].index() >= Some(as_long as i64);
        let subgroups: Vec<_> = self.subgroups.iter().filter(lies_within).collect();
        self.slo.limit().count_breaches(&subgroups)
    }

    /// The most urgent alert that fires.
    pub fn firing(&self) -> Option<Alert> {
        self.slo.alerts().find(|alert| {
            let long = self.latest(alert.long_ms());
            let short = self.latest(alert.short_ms());
            let is_over = |counts: BreachCounts| counts.share() > Some(alert.share);
            long.judged.n >= MIN_RECORDS_FOR_ALERT && is_over(long) && is_over(short)
        })
    }

    /// Whether there are enough requests, and they have overspent the error budget.
    pub fn is_broken(&self, counts: BreachCounts) -> bool {
        let met = counts.share().map(|share| rounded(1.0 - share));
        counts.has_at_least(min_requests_for(self.slo.target))
            && met.is_some_and(|met| met < self.slo.target)
    }

    /// `None` if no alert fires and the budget is not overspent.
    pub fn burn(&self) -> Option<Burn> {
        if let Some(alert) = self.firing() {
            let (window, length_ms) = alert.long;
            return Some(Burn::Within { window, length_ms });
        }
        let is_broken =
            self.is_broken(self.whole()) || self.is_broken(self.latest(self.slo.window_ms));
        is_broken.then_some(Burn::Throughout)
    }
}
