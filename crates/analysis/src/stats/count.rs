//! How many requests there are, and how many they stand for.

/// The number of some requests, with their weights. A request's weight is the inverse of its sample
/// rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count {
    /// The requests, unweighted.
    pub n: usize,
    /// The sum of their weights.
    pub weight: f64,
    /// The sum of the squares of their weights.
    pub squares: f64,
    /// The least of their weights.
    pub least_weight: f64,
}

impl Default for Count {
    fn default() -> Self {
        Self {
            n: 0,
            weight: 0.0,
            squares: 0.0,
            least_weight: f64::INFINITY,
        }
    }
}

impl Count {
    /// `n` requests that each have this weight.
    #[inline]
    pub fn of(n: usize, weight: f64) -> Self {
        Self {
            n,
            weight: n as f64 * weight,
            squares: n as f64 * weight * weight,
            least_weight: weight,
        }
    }

    /// The same requests, each with this many times its weight.
    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self {
            n: self.n,
            weight: self.weight * factor,
            squares: self.squares * factor * factor,
            least_weight: self.least_weight * factor,
        }
    }

    pub(crate) fn mean_weight(self) -> f64 {
        self.weight / self.n as f64
    }

    /// How many requests of equal weight would be as informative (Kish's effective sample size).
    pub(crate) fn effective_n(self) -> f64 {
        if self.n == 0 {
            return 0.0;
        }
        self.weight * self.weight / self.squares
    }

    /// Adds other requests.
    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.n += other.n;
        self.weight += other.weight;
        self.squares += other.squares;
        if other.least_weight < self.least_weight {
            self.least_weight = other.least_weight;
        }
    }
}
