//! The mean waterfall of many requests. Only means add up to the mean wait.

use std::collections::BTreeMap;

use crate::model::waterfall::segments::Segment;
use crate::stats::count::Count;
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;
use crate::stats::weights::{WeightCap, weight_class};

/// The weighted sum of each segment.
#[derive(Debug, Default)]
pub struct SegmentSums {
    /// The classes of weights are kept apart until it is known which weights are believed.
    by_weight_class: Vec<ClassSums>,
    /// The longest waterfall, which sets the order.
    order: Vec<String>,
}

#[derive(Debug, Default)]
struct ClassSums {
    count: Count,
    sums: BTreeMap<String, f64>,
}

impl SegmentSums {
    /// Adds requests that all have these segments, and whose weights are in one class. `sums` are
    /// the weighted totals of them all.
    pub fn add(&mut self, names: Vec<String>, count: Count, sums: &[f64]) {
        self.add_to_class(count, names.iter().cloned().zip(sums.iter().copied()));
        self.offer_order(names);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for class in other.by_weight_class {
            self.add_to_class(class.count, class.sums);
        }
        self.offer_order(other.order);
    }

    fn add_to_class(&mut self, count: Count, sums: impl IntoIterator<Item = (String, f64)>) {
        let classes = &mut self.by_weight_class;
        let number = weight_class(count.least_weight);
        let class = match classes
            .iter()
            .position(|it| weight_class(it.count.least_weight) == number)
        {
            Some(index) => &mut classes[index],
            None => classes.push_mut(ClassSums::default()),
        };
        class.count.merge(count);
        for (name, sum) in sums {
            *class.sums.entry(name).or_default() += sum;
        }
    }

    fn offer_order(&mut self, names: Vec<String>) {
        // Of two equally long lists the alphabetically first wins, so the order of the rows does not matter.
        let wins_tie = names.len() == self.order.len() && names < self.order;
        if names.len() > self.order.len() || wins_tie {
            self.order = names;
        }
    }

    pub(crate) fn means(self) -> Vec<Segment> {
        let cap = WeightCap::of(self.by_weight_class.iter().map(|class| class.count));
        let mut weight = 0.0;
        let mut sums = BTreeMap::<String, f64>::new();
        for class in self.by_weight_class {
            weight += cap.apply(class.count).weight;
            for (name, sum) in class.sums {
                *sums.entry(name).or_default() += sum * cap.factor(class.count);
            }
        }
        let mut sums = Vec::from_iter(sums);
        sums.order_by_key(|(name, _)| {
            let position = self.order.iter().position(|it| it == name);
            position.unwrap_or(usize::MAX)
        });
        let mean = |(name, sum): (String, f64)| Segment {
            name,
            ms: rounded(sum / weight),
        };
        sums.into_iter().map(mean).collect()
    }
}
