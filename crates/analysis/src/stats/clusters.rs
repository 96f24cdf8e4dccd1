//! Cluster-robust variance. The answers of one visit are alike, so they carry less information than
//! the same number of answers from different visits.

/// One answer's outcome, such as 1 for a give-up and 0 for none.
#[derive(Clone, Copy)]
pub struct Response {
    pub visit: u32,
    pub weight: f64,
    pub value: f64,
}

/// How the visits of one group contribute to the variance of its weighted mean.
#[derive(Clone, Debug)]
pub struct Clusters {
    /// For each visit in order, the weighted sum of how far its answers are from the mean.
    residuals: Vec<(u32, f64)>,
    /// The variance of the mean, divided by the variance that independent answers would give. It is
    /// at least 1.
    pub design_effect: f64,
}

impl Default for Clusters {
    fn default() -> Self {
        Self::with_effect(1.0)
    }
}

impl Clusters {
    /// Creates clusters of which only the design effect is known, and not the single visits.
    pub fn with_effect(design_effect: f64) -> Self {
        Self {
            residuals: Vec::new(),
            design_effect,
        }
    }

    /// Estimates the design effect as the cluster-robust variance divided by the plain variance.
    /// The outcomes must be sorted by visit.
    pub fn of(outcomes: &[Response]) -> Self {
        let weight: f64 = outcomes.iter().map(|it| it.weight).sum();
        let mean = outcomes.iter().map(|it| it.weight * it.value).sum::<f64>() / weight;
        let residual = |it: &Response| it.weight * (it.value - mean);
        let visits = outcomes.chunk_by(|a, b| a.visit == b.visit);
        let residuals: Vec<_> = visits
            .map(|answers| (answers[0].visit, answers.iter().map(residual).sum()))
            .collect();
        let plain: f64 = outcomes.iter().map(|it| residual(it) * residual(it)).sum();
        if residuals.len() < 2 || plain < 1e-9 {
            return Self::default();
        }
        // The mean is estimated from the same data, which takes one degree of freedom.
        let unbiased = |squares: f64, count: usize| squares * count as f64 / (count - 1) as f64;
        let ratio =
            unbiased(squares_of(&residuals), residuals.len()) / unbiased(plain, outcomes.len());
        Self {
            residuals,
            design_effect: ratio.max(1.0),
        }
    }

    /// The correlation of two groups' means. It comes from visits that have answers in both groups.
    pub fn correlation(&self, other: &Self) -> f64 {
        let mut products = 0.0;
        for (visit, residual) in &self.residuals {
            if let Ok(index) = other.residuals.binary_search_by_key(visit, |it| it.0) {
                products += residual * other.residuals[index].1;
            }
        }
        if products == 0.0 {
            return 0.0;
        }
        // Two visits always correlate perfectly, so an estimate from few visits is shrunk towards
        // zero.
        let visit_count = self.residuals.len().min(other.residuals.len()) as f64;
        products / (squares_of(&self.residuals) * squares_of(&other.residuals)).sqrt()
            * (visit_count - 2.0)
            / visit_count
    }
}

fn squares_of(residuals: &[(u32, f64)]) -> f64 {
    residuals
        .iter()
        .map(|(_, residual)| residual * residual)
        .sum()
}

/// How a group's visits bear on each figure that has an interval.
#[derive(Clone, Debug, Default)]
pub struct Dependence {
    pub median: Clusters,
    pub gave_up: Clusters,
}
