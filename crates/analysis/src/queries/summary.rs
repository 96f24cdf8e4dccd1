//! What the aggregate's groups mean for a metric: values, errors, give-ups and missing values.

use firstink_core::Outcome;

use crate::model::cells::Cells;
use crate::model::ending::Ending;
use crate::model::group_key::{GroupKey, KeyValue};
use crate::model::metric::{Metric, Origin, Reading};
use crate::stats::count::Count;
use crate::stats::distribution::{Distribution, Precision};
use crate::stats::figures::Figures;
use crate::table::aggregate::{Aggregate, Aggregation, Measure};

/// A metric by some keys.
pub struct Question {
    pub metric: Metric,
    pub keys: Vec<GroupKey>,
}

/// Requests that have the same values of a question's keys, and that count alike.
pub struct Part {
    pub key: Vec<KeyValue>,
    pub ending: Ending,
    pub origin: Origin,
    pub reading: Reading,
    pub count: Count,
    /// What these are, `reading` says. For those who gave up, they are how long they had waited.
    pub numbers: Distribution,
}

impl Question {
    pub fn new(metric: Metric, keys: impl Into<Vec<GroupKey>>) -> Self {
        Self {
            metric,
            keys: keys.into(),
        }
    }

    pub fn aggregation(&self, precision: Precision) -> Aggregation {
        let mut keys = self.keys.clone();
        keys.push(GroupKey::Label(self.metric.ending_column()));
        let measure = Measure {
            value: self.metric.column(),
            stand_in: self.metric.stand_in(),
            precision,
        };
        Aggregation {
            keys,
            measure: Some(measure),
        }
    }

    /// Reads the result of [`Self::aggregation`].
    pub fn parts(&self, aggregate: Aggregate) -> Vec<Part> {
        let mut parts = Vec::new();
        for (mut key, measured) in aggregate.0 {
            let ending = Ending::parse(key.pop().as_ref().and_then(KeyValue::label));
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
                    parts.push(Part {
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
        parts
    }
}

/// Any number of requests, for one metric.
#[derive(Default)]
pub struct Summary {
    /// The values that count.
    pub values: Distribution,
    errors: usize,
    gave_up: usize,
    missing: usize,
    no_content: usize,
}

impl Summary {
    pub fn of<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Self {
        let mut summary = Self::default();
        for part in parts {
            summary.add(part);
        }
        summary
    }

    /// One for each value of the first key. The parts of an answer are in the order of their keys.
    pub fn by_first_key(parts: &[Part]) -> impl Iterator<Item = (&[KeyValue], Self)> {
        let groups = parts.chunk_by(|a, b| a.key[0] == b.key[0]);
        groups.map(|parts| (&parts[0].key[..1], Self::of(parts)))
    }

    pub fn of_rows(metric: Metric, rows: &[impl Cells]) -> Self {
        let mut summary = Self::default();
        for row in rows {
            let seen = metric.observe(row);
            let count = Count::of(1, row.weight());
            summary.count(seen.ending, seen.reading, count);
            if let (Reading::Counted, Some(value)) = (seen.reading, seen.number) {
                summary.values.add(value, count.weight, Precision::Exact);
            }
        }
        summary
    }

    pub fn add(&mut self, part: &Part) {
        self.count(part.ending, part.reading, part.count);
        if part.reading == Reading::Counted {
            self.values.merge(&part.numbers);
        }
    }

    fn count(&mut self, ending: Ending, reading: Reading, count: Count) {
        if ending.has_no_content {
            self.no_content += count.n;
        }
        match ending.outcome {
            Outcome::Error => self.errors += count.n,
            _ if reading == Reading::Counted => {}
            _ if ending.was_given_up() => self.gave_up += count.n,
            _ => self.missing += count.n,
        }
    }

    pub fn figures(&self) -> Figures {
        Figures {
            errors: self.errors,
            gave_up: self.gave_up,
            missing: self.missing,
            no_content: self.no_content,
            ..Figures::of(&self.values)
        }
    }
}
