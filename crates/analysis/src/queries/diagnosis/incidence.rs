//! How many of some requests have a trouble.
//!
//! Shares are weighted, as in a report. Whether a difference is more than chance depends on the records alone.

/// Some requests, and those of them that have the trouble.
#[derive(Clone, Copy, Debug, Default)]
pub struct Incidence {
    pub records: f64,
    pub hits: f64,
    pub weight: f64,
    pub hit_weight: f64,
}

impl Incidence {
    pub fn add(&mut self, is_hit: bool, weight: f64) {
        self.records += 1.0;
        self.weight += weight;
        if is_hit {
            self.hits += 1.0;
            self.hit_weight += weight;
        }
    }

    pub fn sum(all: &[Self]) -> Self {
        all.iter().fold(Self::default(), |sum, it| Self {
            records: sum.records + it.records,
            hits: sum.hits + it.hits,
            weight: sum.weight + it.weight,
            hit_weight: sum.hit_weight + it.hit_weight,
        })
    }

    pub fn without(self, part: Self) -> Self {
        Self {
            records: self.records - part.records,
            hits: self.hits - part.hits,
            weight: self.weight - part.weight,
            hit_weight: self.hit_weight - part.hit_weight,
        }
    }

    pub fn share(self) -> f64 {
        if self.hits == 0.0 {
            return 0.0;
        }
        self.hit_weight / self.weight
    }

    /// How much the log-likelihood gains if `part` has a rate of its own. The gain is 0 unless that
    /// rate is higher than the others'.
    pub fn gain_from(self, part: Self) -> f64 {
        let others = self.without(part);
        if part.hits * others.records <= others.hits * part.records {
            return 0.0;
        }
        part.log_likelihood() + others.log_likelihood() - self.log_likelihood()
    }

    fn log_likelihood(self) -> f64 {
        [self.hits, self.records - self.hits]
            .iter()
            .filter(|&&count| count > 0.0)
            .map(|count| count * (count / self.records).ln())
            .sum()
    }
}
