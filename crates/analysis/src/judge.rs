//! Holds any number of requests to a limit, for a budget or an SLO. They come all at once, or in parts.

use std::collections::BTreeMap;

use firstink_core::{Field, Outcome};
use rustc_hash::FxHashMap;

use crate::join::Chain;
use crate::limit::{FAILED, Limit, Tally};
use crate::request::View;
use crate::rollup::bins::{bin_of, value_of};
use crate::sample::Sample;
use crate::{Alike, Metric, Point, Query, Request};

/// Counts are exact in any case. Which vantage point is read is known only at the end, so it counts for all that might be.
pub struct Judge {
    query: Query,
    rule: Rule,
    points: BTreeMap<Point, (Chain, Verdicts)>,
}

/// How one request is counted.
struct Rule {
    limit: Limit,
    /// `None` for a budget, which needs the values instead.
    windows: Option<Windows>,
    is_rounded: bool,
}

/// The times that matter to an SLO, in Unix ms.
#[non_exhaustive]
pub struct Windows {
    /// Requests are counted from each of these on.
    pub starts: Vec<f64>,
    /// An abandoned record that came after this may yet be replaced, and is left out.
    pub settled_ms: f64,
}

/// How the requests of one vantage point stood.
#[derive(Default)]
pub(crate) struct Verdicts {
    /// By how many of the windows they are in. `None` is for those without a time.
    tallies: BTreeMap<Option<usize>, Tally>,
    /// By the bits of a value and of a weight.
    values: FxHashMap<[u64; 2], i64>,
}

impl Judge {
    pub(crate) fn new(query: &Query, limit: Limit, windows: Option<Windows>) -> Self {
        let query = Query {
            metric: Some(limit.metric),
            ..query.clone()
        };
        Self {
            query,
            rule: Rule {
                limit,
                windows,
                is_rounded: false,
            },
            points: BTreeMap::new(),
        }
    }

    /// Which requests it judges.
    pub fn query(&self) -> &Query {
        &self.query
    }

    /// What it judges them by, and the limit on that.
    pub fn limit(&self) -> (Metric, f64) {
        (self.rule.limit.metric, self.rule.limit.value)
    }

    /// Those of an SLO.
    pub fn windows(&self) -> Option<&Windows> {
        self.rule.windows.as_ref()
    }

    /// Keeps values to within 0.5% from now on, so that they take little memory. None crosses the limit.
    pub fn round(&mut self) {
        self.rule.is_rounded = true;
    }

    /// Takes all requests at once.
    pub fn take_all(&mut self, requests: &[Request]) {
        let Some(selection) = self.query.select(requests) else {
            return;
        };
        let (chain, verdicts) = self.points.entry(selection.point).or_default();
        // It is the only point, also if all its views were warm-ups.
        chain.add(None, 1);
        selection
            .views
            .iter()
            .for_each(|&view| self.rule.count(verdicts, view, 1));
    }

    /// Takes one request of many, if its query [goes in parts](Query::goes_in_parts).
    pub fn add(&mut self, request: &Request) {
        request
            .views()
            .for_each(|view| self.add_view(view, view.place(), 1));
    }

    /// Takes rows that lie on the same side of the limit and of each time, and whose values round alike.
    pub fn add_alike(&mut self, alike: &Alike) {
        self.add_view(alike.view(), alike.place, alike.count);
    }

    fn add_view(&mut self, view: View, place: Option<usize>, count: i64) {
        if self.query.covers(view.request.start_ms()) && self.query.passes(view) {
            let (chain, verdicts) = self.points.entry(Point::of(view.own)).or_default();
            chain.add(place, count);
            if !self.query.leaves_out(view) {
                self.rule.count(verdicts, view, count);
            }
        }
    }

    pub(crate) fn is_rounded(&self) -> bool {
        self.rule.is_rounded
    }

    /// The vantage point that is read, if there is any.
    pub(crate) fn finish(&mut self) -> (Option<Point>, Verdicts) {
        let point = self.query.choose_counted(
            self.points
                .iter()
                .map(|(point, (chain, _))| (point, *chain)),
        );
        let verdicts = point
            .as_ref()
            .and_then(|point| self.points.remove(point))
            .unwrap_or_default()
            .1;
        (point, verdicts)
    }
}

impl Rule {
    fn count(&self, verdicts: &mut Verdicts, view: View, count: i64) {
        match &self.windows {
            Some(Windows { starts, settled_ms }) => {
                let is_late = view
                    .own
                    .number(Field::Received)
                    .is_some_and(|ms| ms > *settled_ms);
                if !(is_late && view.outcome() == Outcome::Abandoned) {
                    let within = view
                        .request
                        .start_ms()
                        .map(|ms| starts.iter().filter(|&&start| ms >= start).count());
                    verdicts.tallies.entry(within).or_default().add_times(
                        self.limit,
                        view,
                        count as usize,
                    );
                }
            }
            None => {
                if let Some(value) = self.limit.judge(view) {
                    *verdicts
                        .values
                        .entry([self.kept(value), view.weight()].map(f64::to_bits))
                        .or_default() += count;
                }
            }
        }
    }

    fn kept(&self, value: f64) -> f64 {
        let limit = self.limit.value;
        if !self.is_rounded || value.abs() == FAILED || value == limit {
            return value;
        }
        // Far enough from the limit to outlast the rounding of a percentile.
        let (rounded, step) = (value_of(bin_of(value)), (value - limit).clamp(-1e-5, 1e-5));
        if value > limit {
            rounded.max(limit + step)
        } else {
            rounded.min(limit + step)
        }
    }
}

impl Verdicts {
    /// Of the requests from `start_ms` on, which is one of the `starts`; and of those without a time, if asked.
    pub fn since(&self, start_ms: f64, starts: &[f64], with_untimed: bool) -> Tally {
        let least = starts.iter().filter(|&&start| start <= start_ms).count();
        let tallies = self
            .tallies
            .iter()
            .filter(|(within, _)| within.map_or(with_untimed, |count| count >= least));
        tallies.fold(Tally::default(), |sum, (_, tally)| sum.and(*tally))
    }

    /// How many were judged, how many of them failed, and their values.
    pub fn values(&self) -> (usize, usize, Sample) {
        let counts = self
            .values
            .iter()
            .map(|(bits, count)| (bits.map(f64::from_bits), *count as f64));
        let counts: Vec<_> = counts
            .map(|([value, weight], count)| (value, weight, count))
            .collect();
        let sum = |least: f64| {
            counts
                .iter()
                .filter(|it| it.0.abs() >= least)
                .map(|it| it.2 as usize)
                .sum()
        };
        (sum(0.0), sum(FAILED), Sample::of_counts(&counts))
    }
}
