//! What the aggregate's groups mean for a metric: values, errors, give-ups and missing values.

use firstink_core::Outcome;

use crate::model::ending::Ending;
use crate::model::group_key::{GroupKey, KeyValue};
use crate::model::metric::{Metric, Origin, Reading};
use crate::stats::clusters::Dependence;
use crate::stats::count::Count;
use crate::stats::distribution::{Distribution, Precision};
use crate::stats::figures::Figures;
use crate::stats::proportion::Proportion;
use crate::stats::sample::{Sample, rounded};
use crate::stats::weights::WeightCap;
use crate::table::aggregate::{Aggregate, Aggregation, Measure};

/// A question to a table: one metric, grouped by some keys.
pub struct MetricQuestion {
    pub metric: Metric,
    pub keys: Vec<GroupKey>,
    /// If set, this overrides the precision of the scope.
    precision: Option<Precision>,
}

/// Requests that have the same values of a question's keys, that count alike, and that weigh about the same.
pub struct Subgroup {
    pub key: Vec<KeyValue>,
    pub ending: Ending,
    pub origin: Origin,
    pub reading: Reading,
    pub count: Count,
    /// The requests' numbers, whose meaning `reading` gives. For people who gave up, they are how
    /// long they had waited.
    pub numbers: Distribution,
}

impl MetricQuestion {
    pub fn new(metric: Metric, keys: impl Into<Vec<GroupKey>>) -> Self {
        Self {
            metric,
            keys: keys.into(),
            precision: None,
        }
    }

    /// Asks only for the mean. The answer then has no percentiles, and comes sooner.
    pub fn for_mean(metric: Metric, keys: impl Into<Vec<GroupKey>>) -> Self {
        Self {
            precision: Some(Precision::MeanOnly),
            ..Self::new(metric, keys)
        }
    }

    pub fn aggregation(&self, precision: Precision) -> Aggregation {
        let mut keys = self.keys.clone();
        keys.push(GroupKey::WEIGHT_CLASS);
        keys.push(GroupKey::Label(self.metric.ending_column()));
        let measure = Measure {
            value: self.metric.column(),
            stand_in: self.metric.stand_in(),
            precision: self.precision.unwrap_or(precision),
        };
        Aggregation {
            keys,
            measure: Some(measure),
        }
    }

    /// Reads the result of [`Self::aggregation`].
    pub fn subgroups(&self, aggregate: Aggregate) -> Vec<Subgroup> {
        let mut subgroups = Vec::new();
        for (mut key, measured) in aggregate.0 {
            let ending = Ending::parse(key.pop().as_ref().and_then(KeyValue::label));
            key.truncate(self.keys.len());
            let origins = [
                (Origin::Value, measured.values.count(), measured.values),
                (
                    Origin::StandIn,
                    measured.stand_ins.count(),
                    measured.stand_ins,
                ),
                (Origin::Neither, measured.others, Distribution::default()),
            ];
            for (origin, count, numbers) in origins {
                if count.n > 0 {
                    subgroups.push(Subgroup {
                        key: key.clone(),
                        ending,
                        origin,
                        reading: self.metric.reading(ending, origin),
                        count,
                        numbers,
                    });
                }
            }
        }
        subgroups
    }
}

/// The heaviest weight that is believed among these subgroups.
pub fn weight_cap<'a>(subgroups: impl IntoIterator<Item = &'a Subgroup>) -> WeightCap {
    WeightCap::of(subgroups.into_iter().map(|subgroup| subgroup.count))
}

/// Any number of requests, for one metric. Their weights are capped.
#[derive(Default)]
pub struct Summary {
    /// The values that count.
    pub values: Distribution,
    /// How long those had waited who gave up before the mark.
    censored: Distribution,
    pub cap: WeightCap,
    all: Count,
    left_waiting: Count,
    stopped: Count,
    errors: usize,
    gave_up: usize,
    missing: usize,
    no_content: usize,
    capped: usize,
}

impl Summary {
    pub fn of<'a>(subgroups: impl IntoIterator<Item = &'a Subgroup>) -> Self {
        let subgroups: Vec<_> = subgroups.into_iter().collect();
        Self::of_all(&subgroups)
    }

    fn of_all(subgroups: &[&Subgroup]) -> Self {
        let mut summary = Self {
            cap: weight_cap(subgroups.iter().copied()),
            ..Self::default()
        };
        for subgroup in subgroups {
            summary.add(subgroup);
        }
        summary
    }

    /// Returns one summary for each value of the first key. The subgroups must be sorted by their keys.
    pub fn by_first_key(subgroups: &[Subgroup]) -> impl Iterator<Item = (&[KeyValue], Self)> {
        let groups = subgroups.chunk_by(|a, b| a.key[0] == b.key[0]);
        groups.map(|subgroups| (&subgroups[0].key[..1], Self::of(subgroups)))
    }

    fn add(&mut self, subgroup: &Subgroup) {
        let factor = self.cap.factor(subgroup.count);
        let count = subgroup.count.scaled(factor);
        self.all.merge(count);
        if factor != 1.0 {
            self.capped += count.n;
        }
        match subgroup.reading {
            Reading::Counted => self.values.merge_scaled(&subgroup.numbers, factor),
            Reading::Censored => self.censored.merge_scaled(&subgroup.numbers, factor),
            Reading::Unseen | Reading::CutShort | Reading::Absent => {}
        }
        if subgroup.ending.was_left_waiting() {
            self.left_waiting.merge(count);
        } else if subgroup.ending.was_given_up() {
            self.stopped.merge(count);
        }
        if subgroup.ending.has_no_content {
            self.no_content += count.n;
        }
        match subgroup.ending.outcome {
            Outcome::Error => self.errors += count.n,
            _ if subgroup.reading == Reading::Counted => {}
            _ if subgroup.ending.was_given_up() => self.gave_up += count.n,
            _ => self.missing += count.n,
        }
    }

    /// How many requests its percentiles rest on.
    pub fn observed(&self) -> usize {
        let (_, censored) = self.censored_entries();
        self.values.count().n + censored.n
    }

    /// The waits of the people who gave up. There are none if most answers lack the mark, as with
    /// that of a tool call, since those who left were probably not waiting for it.
    fn censored_entries(&self) -> (Vec<(f64, f64)>, Count) {
        if self.missing > self.values.count().n {
            return Default::default();
        }
        (self.censored.entries(), self.censored.count())
    }

    /// The values, with the waits of those who gave up as censored ones.
    pub(crate) fn sample(&self) -> Sample {
        let (censored, mut count) = self.censored_entries();
        count.merge(self.values.count());
        Sample::censored(self.values.entries(), censored, count)
    }

    /// The figures, with intervals that take the requests to be independent.
    pub fn figures(&self) -> Figures {
        self.figures_with(&Dependence::default())
    }

    /// The figures, with intervals that allow for several answers in one visit.
    pub fn figures_with(&self, visits: &Dependence) -> Figures {
        let rate = Proportion::of(self.left_waiting, self.all, visits.gave_up.design_effect);
        let design_effect = visits.median.design_effect;
        Figures {
            errors: self.errors,
            gave_up: self.gave_up,
            missing: self.missing,
            no_content: self.no_content,
            gave_up_rate: rate.map(|it| it.share),
            gave_up_rate_low: rate.map(|it| it.low),
            gave_up_rate_high: rate.map(|it| it.high),
            stopped_rate: rate.map(|_| rounded(self.stopped.weight / self.all.weight)),
            capped: self.capped,
            ..Figures::of_sample(&self.sample(), self.values.count(), design_effect)
        }
    }
}
