//! How one request stands against a limit. Budgets, SLOs and routing all judge by this.

use firstink_core::{Field, Outcome};

use crate::Metric;
use crate::request::View;

/// The value of a request that failed: worse than any limit, and small enough to interpolate.
pub const FAILED: f64 = 1e18;

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub metric: Metric,
    pub value: f64,
    /// 1 for an upper limit, -1 for a lower one.
    pub sign: f64,
}

/// Requests that were held to a limit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub n: usize,
    pub breaches: usize,
    /// The same two, with each request at its weight.
    pub weighted: [f64; 2],
}

impl Limit {
    pub fn at_most(metric: Metric, value: f64) -> Self {
        Self {
            metric,
            value,
            sign: 1.0,
        }
    }

    /// The request's value, or [`FAILED`] on the bad side. `None` if it says nothing either way.
    pub fn judge(self, view: View) -> Option<f64> {
        let (field, failed) = (self.metric.field(), Some(self.sign * FAILED));
        let lead_ms = view
            .own
            .number(Field::LeadMs)
            .filter(|_| field == Some(Field::WaitMs))
            .unwrap_or(0.0);
        let was_hidden = matches!(field, Some(Field::WaitMs | Field::FirstPaintMs))
            && view.own.entry(Field::Missing, Field::FirstPaintMs.name()) == Some("hidden");
        let in_its_place = view
            .own
            .number(Field::FirstContentMs)
            .filter(|_| was_hidden)
            .map(|ms| lead_ms + ms);
        match (view.outcome(), self.metric.of(view).or(in_its_place)) {
            (Outcome::Error, _) | (Outcome::Truncated, None) => failed,
            (Outcome::Aborted | Outcome::Abandoned, None) => {
                let is_wait = self.metric.is_first_mark()
                    || field == Some(Field::TotalMs)
                    || self.metric == Metric::TURN;
                let lasted_ms = view
                    .turn
                    .map_or(view.own.number(Field::TotalMs), |turn| turn.ms);
                failed.filter(|_| {
                    is_wait
                        && self.sign > 0.0
                        && lasted_ms.is_some_and(|ms| lead_ms + ms > self.value)
                })
            }
            (_, value) => value,
        }
    }

    pub fn tally<'a>(self, views: impl IntoIterator<Item = View<'a>>) -> Tally {
        let mut tally = Tally::default();
        views.into_iter().for_each(|view| tally.add(self, view));
        tally
    }
}

impl Tally {
    pub fn add(&mut self, limit: Limit, view: View) {
        self.add_times(limit, view, 1);
    }

    pub fn add_times(&mut self, limit: Limit, view: View, n: usize) {
        let Some(value) = limit.judge(view) else {
            return;
        };
        let breaches = if limit.sign * (value - limit.value) > 0.0 {
            n
        } else {
            0
        };
        *self = self.and(Self {
            n,
            breaches,
            weighted: [n, breaches].map(|count| count as f64 * view.weight()),
        });
    }

    pub fn and(self, other: Self) -> Self {
        let weighted = [0, 1].map(|index| self.weighted[index] + other.weighted[index]);
        Self {
            n: self.n + other.n,
            breaches: self.breaches + other.breaches,
            weighted,
        }
    }

    /// The share of the requests that breach it.
    pub fn share(self) -> Option<f64> {
        (self.n > 0).then(|| self.weighted[1] / self.weighted[0])
    }
}
