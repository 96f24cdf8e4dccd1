//! The requests that an SLO judges, by how long ago they were.

use firstink_core::{Field, Outcome};

use super::alerts::{Alert, MIN_RECORDS_FOR_ALERT};
use super::settings::{ABANDONED_GRACE_MS, Slo};
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::group_key::GroupKey;
use crate::queries::budget::needs;
use crate::queries::limit::Tally;
use crate::queries::query::Query;
use crate::queries::scope::Scope;
use crate::queries::summary::Part;
use crate::stats::distribution::Precision;
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;
use crate::table::source::Table;

pub struct History<'a> {
    slo: &'a Slo,
    /// `None` if no request matches.
    pub scope: Option<Scope<'a>>,
    /// Those of the SLO's own window and of its alerts, from the longest to the shortest.
    lengths_ms: Vec<f64>,
    /// The first key of each is how many of the windows it lies in.
    pub parts: Vec<Part>,
}

/// How an SLO's error budget is going too fast.
#[derive(Clone, Copy)]
pub enum Burn {
    /// In the window of this name and length, which ends with the query.
    Within(&'static str, f64),
    /// Over all the requests.
    Throughout,
}

impl<'a> History<'a> {
    /// Of the surface's requests that match the query. The windows end at its `until`, or now.
    pub fn of(
        surface: &str,
        slo: &'a Slo,
        query: &Query,
        table: &'a dyn Table,
    ) -> Result<Self, QueryError> {
        let mut lengths_ms = vec![slo.window_ms];
        lengths_ms.extend(slo.alerts().flat_map(|alert| [alert.long.1, alert.short.1]));
        lengths_ms.order_by(|a, b| b.total_cmp(a));
        let own = query.at_point_of(slo).on_surface(surface);
        let mut scope = Scope::for_metric(&own, Some(slo.metric), table)?;
        let mut parts = Vec::new();
        if let Some(scope) = &mut scope {
            // Only the side of the threshold matters, and not the values.
            scope.precision = Precision::Rounded;
            let starts = lengths_ms.iter().map(|ms| query.end_ms() - ms).collect();
            let settled_ms = query.now_ms - ABANDONED_GRACE_MS;
            [parts] = scope.ask([slo.limit().question(vec![
                GroupKey::Band(Column::TIME, starts),
                GroupKey::Band(Column::Field(Field::Received), vec![settled_ms.next_up()]),
            ])])?;
        }
        parts.retain(|part| {
            let is_recent = part.key[1].index() == Some(1);
            !(is_recent && part.ending.outcome == Outcome::Abandoned)
        });
        Ok(Self {
            slo,
            scope,
            lengths_ms,
            parts,
        })
    }

    /// A row without a time is among these, and in none of the recent windows.
    pub fn whole(&self) -> Tally {
        self.slo.limit().tally(&Vec::from_iter(&self.parts))
    }

    pub fn latest(&self, length_ms: f64) -> Tally {
        let as_long = self
            .lengths_ms
            .iter()
            .filter(|&&ms| ms >= length_ms)
            .count();
        let lies_within = |part: &&Part| part.key[0].index() >= Some(as_long as i64);
        let parts: Vec<_> = self.parts.iter().filter(lies_within).collect();
        self.slo.limit().tally(&parts)
    }

    /// The most urgent alert that fires.
    pub fn firing(&self) -> Option<Alert> {
        self.slo.alerts().find(|alert| {
            let long = self.latest(alert.long.1);
            let short = self.latest(alert.short.1);
            let is_over = |tally: Tally| tally.share() > Some(alert.share);
            long.judged.n >= MIN_RECORDS_FOR_ALERT && is_over(long) && is_over(short)
        })
    }

    /// Whether there are enough requests, and they have overspent the error budget.
    pub fn is_broken(&self, tally: Tally) -> bool {
        let met = tally.share().map(|share| rounded(1.0 - share));
        tally.has(needs(self.slo.target)) && met.is_some_and(|met| met < self.slo.target)
    }

    /// `None` if no alert fires and the budget is not overspent.
    pub fn burn(&self) -> Option<Burn> {
        if let Some(alert) = self.firing() {
            return Some(Burn::Within(alert.long.0, alert.long.1));
        }
        let is_broken =
            self.is_broken(self.whole()) || self.is_broken(self.latest(self.slo.window_ms));
        is_broken.then_some(Burn::Throughout)
    }
}
