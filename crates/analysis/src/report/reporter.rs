//! A report on more requests than memory holds. They come in parts, or as rollups.

use std::collections::BTreeMap;

use super::beside::{Circumstances, Traits};
use super::figures::Spread;
use super::values::Amount;
use super::{Row, arranged, columns};
use crate::join::Chain;
use crate::request::View;
use crate::rollup::bins::bin_of;
use crate::rollup::{example, metric_of, rounded_weight};
use crate::{Alike, Dimension, Metric, Point, Query, Request};

/// Gives what [`report`](super::report) gives, but within 1% unless the query is exact.
///
/// Which vantage point and which metric lead is known only at the end, so it counts for all that might.
pub struct Reporter<'a> {
    query: &'a Query,
    columns: Vec<&'a Dimension>,
    metrics: Vec<Metric>,
    indexes: BTreeMap<(Point, Vec<Option<String>>), usize>,
    groups: Vec<Group>,
}

/// Where a [`Reporter`] counts the requests of one kind.
#[derive(Clone, Copy)]
pub struct Slot {
    group: usize,
    traits: Traits,
    place: Option<usize>,
    is_warm_up: bool,
}

#[derive(Default)]
struct Group {
    chain: Chain,
    warm_ups: i64,
    /// One for each of the reporter's metrics.
    tallies: Vec<(Spread, Circumstances)>,
}

impl<'a> Reporter<'a> {
    /// For a query that [goes in parts](Query::goes_in_parts).
    pub fn new(query: &'a Query) -> Self {
        let (columns, metrics) = (
            columns(&query.by, query.contrast.as_ref()),
            query.candidate_metrics(),
        );
        Self {
            query,
            columns,
            metrics,
            indexes: BTreeMap::new(),
            groups: Vec::new(),
        }
    }

    /// Counts a request `count` times. An exact report can only take 1.
    pub fn add(&mut self, request: &Request, count: i64) {
        let is_exact = self.query.is_exact;
        let amount = |value| {
            if is_exact {
                Amount::Exact(value)
            } else {
                Amount::Binned(bin_of(value), count)
            }
        };
        for view in request
            .views()
            .filter(|_| self.query.covers(request.start_ms()))
        {
            let Some(slot) = self.slot(view, view.place()) else {
                continue;
            };
            self.count(slot, count);
            if let Some(rate) = Metric::HIT_RATE.of(view) {
                self.add_hit_rate(slot, amount(rate));
            }
            for index in 0..self.metrics.len() {
                if let Some(value) = self.metrics[index].of(view) {
                    self.add_value(slot, index, amount(value));
                }
            }
        }
    }

    /// Those whose values [`Self::add_alike`] needs.
    pub fn metrics(&self) -> Vec<Metric> {
        let others = self
            .metrics
            .iter()
            .copied()
            .filter(|&metric| metric != Metric::HIT_RATE);
        others.chain([Metric::HIT_RATE]).collect()
    }

    /// Counts rows of the query's period. For each of its [metrics](Self::metrics), `values` says how often they have which.
    pub fn add_alike(&mut self, alike: &Alike, values: &[Vec<(f64, i64)>]) {
        let Some(slot) = self.slot(alike.view(), alike.place) else {
            return;
        };
        self.count(slot, alike.count);
        for (metric, values) in self
            .metrics()
            .into_iter()
            .zip(values)
            .filter(|it| it.0.counts(slot.traits.outcome))
        {
            for &(value, count) in values {
                if self.query.is_exact {
                    (0..count).for_each(|_| self.add_amount(slot, metric, Amount::Exact(value)));
                } else {
                    self.add_amount(slot, metric, Amount::Binned(bin_of(value), count));
                }
            }
        }
    }

    /// Whether a kind's slot depends on when its span starts.
    pub fn tells_times_apart(&self) -> bool {
        self.query.labels().any(Dimension::is_time)
    }

    /// For a kind of a [`Fact`](crate::rollup::Fact), in a span that starts then. `None` if it does not match.
    pub fn slot_of_kind(&mut self, kind: &str, start_ms: Option<f64>) -> Option<Slot> {
        let (request, place) = example(kind, start_ms)?;
        self.slot(request.outermost(), place)
    }

    /// Counts the bins of one series of a rollup.
    pub fn add_bins(&mut self, slot: Slot, series: u8, bins: impl Iterator<Item = (i16, i64)>) {
        let metric = metric_of(series);
        for (bin, count) in bins {
            match metric {
                None => self.count(slot, count),
                Some(metric) => self.add_amount(slot, metric, Amount::Binned(bin, count)),
            }
        }
    }

    /// The rows.
    pub fn finish(mut self) -> Vec<Row> {
        let mut chains = BTreeMap::<_, Chain>::new();
        self.indexes.iter().for_each(|((point, _), &index)| {
            chains
                .entry(point)
                .or_default()
                .merge(self.groups[index].chain)
        });
        let Some(point) = self.query.choose_counted(chains.into_iter()) else {
            return Vec::new();
        };
        self.indexes.retain(|(own, _), index| {
            *own == point && self.groups[*index].tallies[0].0.requests() > 0
        });

        let position = |metric| {
            self.metrics
                .iter()
                .position(|&other| other == metric)
                .unwrap_or(0)
        };
        let count = |metric| {
            self.indexes
                .values()
                .map(|&index| self.groups[index].tallies[position(metric)].0.values())
                .sum()
        };
        let lead = self
            .query
            .lead()
            .unwrap_or_else(|| Metric::most_had(self.query.marks(point.vantage), count));
        let companions = self
            .query
            .companions()
            .filter(|&metric| metric != lead && count(metric) > 0);
        let shown: Vec<_> = [lead]
            .into_iter()
            .chain(companions)
            .map(|metric| (metric, position(metric)))
            .collect();
        let rows = |(metric, position): (Metric, usize)| {
            let row = |((_, key), &index): (&(Point, Vec<_>), &usize)| {
                let group = &mut self.groups[index];
                let (spread, circumstances) = std::mem::take(&mut group.tallies[position]);
                Row {
                    group: self
                        .columns
                        .iter()
                        .map(ToString::to_string)
                        .zip(key.clone())
                        .collect(),
                    metric: metric.to_string(),
                    point: point.clone(),
                    approximate: !self.query.is_exact,
                    figures: spread.figures(),
                    beside: circumstances.beside(group.warm_ups as usize),
                    change: None,
                }
            };
            arranged(
                self.indexes.iter().map(row).collect(),
                self.query.contrast.as_ref(),
            )
        };
        shown.into_iter().flat_map(rows).collect()
    }

    fn slot(&mut self, view: View, place: Option<usize>) -> Option<Slot> {
        let point = Some(Point::of(view.own))
            .filter(|point| self.query.may_read(point) && self.query.passes(view))?;
        let key = self.columns.iter().map(|label| label.of(view)).collect();
        let group = *self
            .indexes
            .entry((point, key))
            .or_insert(self.groups.len());
        if group == self.groups.len() {
            self.groups.push(Group {
                tallies: self.metrics.iter().map(|_| Default::default()).collect(),
                ..Group::default()
            });
        }
        let weight = if self.query.is_exact {
            view.weight()
        } else {
            rounded_weight(view)
        };
        Some(Slot {
            group,
            traits: Traits {
                weight,
                ..Traits::of(view)
            },
            place,
            is_warm_up: self.query.leaves_out(view),
        })
    }

    fn count(&mut self, slot: Slot, count: i64) {
        self.groups[slot.group].chain.add(slot.place, count);
        self.groups[slot.group].warm_ups += if slot.is_warm_up { count } else { 0 };
        for (spread, circumstances) in self.tallies(slot) {
            spread.count(slot.traits.outcome, slot.traits.has_no_content, count);
            circumstances.count(slot.traits, count);
        }
    }

    fn add_amount(&mut self, slot: Slot, metric: Metric, amount: Amount) {
        if metric == Metric::HIT_RATE {
            self.add_hit_rate(slot, amount);
        }
        if let Some(index) = self.metrics.iter().position(|&other| other == metric) {
            self.add_value(slot, index, amount);
        }
    }

    fn add_hit_rate(&mut self, slot: Slot, rate: Amount) {
        self.tallies(slot)
            .iter_mut()
            .for_each(|(_, circumstances)| circumstances.add_hit_rate(slot.traits, rate));
    }

    fn add_value(&mut self, slot: Slot, metric: usize, amount: Amount) {
        if let Some((spread, circumstances)) = self.tallies(slot).get_mut(metric) {
            spread.add(slot.traits.outcome, amount, slot.traits.weight);
            circumstances.add(slot.traits, amount);
        }
    }

    fn tallies(&mut self, slot: Slot) -> &mut [(Spread, Circumstances)] {
        if slot.is_warm_up {
            &mut []
        } else {
            &mut self.groups[slot.group].tallies
        }
    }
}
