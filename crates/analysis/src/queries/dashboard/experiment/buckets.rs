//! Allows for people who make several visits. Designs are assigned to people, so all answers of one
//! person are a single piece of evidence, however many visits they are spread over.
//!
//! Records do not name the person, but `unit_bucket` puts each person into one of 100 buckets. The
//! buckets are independent of each other, so their scatter shows how far chance really moves a figure.

use firstink_core::Field;

use crate::model::column::Column;
use crate::model::group_key::GroupKey;
use crate::queries::summary::{Subgroup, weight_cap};
use crate::stats::count::Count;

const BUCKET_COUNT: usize = 100;

/// The key that groups rows by their bucket. Bands keep the groups few, whatever a sender has written.
pub fn key() -> GroupKey {
    let edges = (1..BUCKET_COUNT).map(|number| number as f64);
    GroupKey::Band(Column::Field(Field::UnitBucket), edges.collect())
}

/// The requests of one arm, with an entry for each bucket.
pub struct Buckets(Vec<Bucket>);

#[derive(Clone, Default)]
struct Bucket {
    all: Count,
    gave_up: Count,
}

impl Buckets {
    /// The second key of the subgroups must be [`key`]. Unless most requests have a bucket, all
    /// buckets stay empty, because a few stray records say nothing about the others.
    pub fn of(subgroups: &[Subgroup]) -> Self {
        let mut buckets = vec![Bucket::default(); BUCKET_COUNT];
        if !most_have_a_bucket(subgroups) {
            return Self(buckets);
        }
        let cap = weight_cap(subgroups);
        for subgroup in subgroups {
            let Some(number) = subgroup.key[1].index() else {
                continue;
            };
            let bucket = &mut buckets[number as usize];
            let count = cap.apply(subgroup.count);
            bucket.all.merge(count);
            if subgroup.ending.was_left_waiting() {
                bucket.gave_up.merge(count);
            }
        }
        Self(buckets)
    }

    /// How many buckets have a request. The arm has at least this many people.
    pub fn occupied(&self) -> usize {
        self.0.iter().filter(|bucket| bucket.all.n > 0).count()
    }

    /// The variance of the rate of giving up, divided by what independent answers would give.
    pub fn design_effect(&self) -> f64 {
        let mut all = Count::default();
        let mut gave_up = Count::default();
        for bucket in &self.0 {
            all.merge(bucket.all);
            gave_up.merge(bucket.gave_up);
        }
        let rate = gave_up.weight / all.weight;
        let stayed_squares = all.squares - gave_up.squares;
        let independent = gave_up.squares * (1.0 - rate).powi(2) + stayed_squares * rate.powi(2);
        if self.occupied() < 2 || independent < 1e-9 {
            return 1.0;
        }
        let residual = |bucket: &Bucket| bucket.gave_up.weight - rate * bucket.all.weight;
        let squares: f64 = self.0.iter().map(|it| residual(it).powi(2)).sum();
        // The rate is estimated from the same data, which takes one degree of freedom.
        let count = self.occupied() as f64;
        squares * count / (count - 1.0) / independent
    }

    fn answers_in(&self, number: usize) -> f64 {
        self.0[number].all.n as f64
    }
}

fn most_have_a_bucket(subgroups: &[Subgroup]) -> bool {
    let all: usize = subgroups.iter().map(|it| it.count.n).sum();
    let with_bucket = subgroups.iter().filter(|it| it.key[1].index().is_some());
    2 * with_bucket.map(|it| it.count.n).sum::<usize>() > all
}

/// For each arm, the variance of its share of the answers. It is zero if the records have no buckets.
pub fn share_variances(arms: &[Buckets]) -> Vec<f64> {
    let numbers = 0..BUCKET_COUNT;
    let in_all_arms = |number| arms.iter().map(|arm| arm.answers_in(number)).sum::<f64>();
    let total = numbers.clone().map(in_all_arms).sum::<f64>().max(1.0);
    let variance = |arm: &Buckets| {
        let own: f64 = numbers.clone().map(|number| arm.answers_in(number)).sum();
        let residual = |number| arm.answers_in(number) - own / total * in_all_arms(number);
        let squares: f64 = numbers.clone().map(|number| residual(number).powi(2)).sum();
        squares / total.powi(2)
    };
    arms.iter().map(variance).collect()
}
