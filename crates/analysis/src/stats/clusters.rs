//! The answers of one visit are alike, so they say less than as many answers of different visits do.

/// One answer's outcome, such as 1 for a give-up and 0 for none.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub visit: u32,
    pub weight: f64,
    pub value: f64,
}

/// How the visits of one group pull its weighted mean up and down.
#[derive(Clone, Debug)]
pub struct Clusters {
    /// For each visit in order, the weighted sum of how far its answers are from the mean.
    pulls: Vec<(u32, f64)>,
    /// How many times the variance of independent answers the mean has. It is at least 1.
    pub design_effect: f64,
}

impl Default for Clusters {
    fn default() -> Self {
        Self::with_effect(1.0)
    }
}

impl Clusters {
    /// For visits that are not known singly.
    pub fn with_effect(design_effect: f64) -> Self {
        Self {
            pulls: Vec::new(),
            design_effect,
        }
    }

    /// The cluster-robust variance over the plain one. The outcomes must be in the order of their visits.
    pub fn of(outcomes: &[Outcome]) -> Self {
        let weight: f64 = outcomes.iter().map(|it| it.weight).sum();
        let mean = outcomes.iter().map(|it| it.weight * it.value).sum::<f64>() / weight;
        let pull = |it: &Outcome| it.weight * (it.value - mean);
        let visits = outcomes.chunk_by(|a, b| a.visit == b.visit);
        let pulls: Vec<_> = visits
            .map(|answers| (answers[0].visit, answers.iter().map(pull).sum()))
            .collect();
        let plain: f64 = outcomes.iter().map(|it| pull(it) * pull(it)).sum();
        if pulls.len() < 2 || plain < 1e-9 {
            return Self::default();
        }
        // The mean is estimated from the same data, which takes one degree of freedom.
        let unbiased = |squares: f64, count: usize| squares * count as f64 / (count - 1) as f64;
        let ratio = unbiased(squares_of(&pulls), pulls.len()) / unbiased(plain, outcomes.len());
        Self {
            pulls,
            design_effect: ratio.max(1.0),
        }
    }

    /// That of the two groups' means, which comes from visits that have answers in both.
    pub fn correlation(&self, other: &Self) -> f64 {
        let mut products = 0.0;
        for (visit, pull) in &self.pulls {
            if let Ok(index) = other.pulls.binary_search_by_key(visit, |it| it.0) {
                products += pull * other.pulls[index].1;
            }
        }
        if products == 0.0 {
            return 0.0;
        }
        // Two visits always correlate perfectly, so the figure from a few is shrunk towards none.
        let few = self.pulls.len().min(other.pulls.len()) as f64;
        products / (squares_of(&self.pulls) * squares_of(&other.pulls)).sqrt() * (few - 2.0) / few
    }
}

fn squares_of(pulls: &[(u32, f64)]) -> f64 {
    pulls.iter().map(|(_, pull)| pull * pull).sum()
}

/// How a group's visits bear on each figure that has an interval.
#[derive(Clone, Debug, Default)]
pub struct Dependence {
    pub median: Clusters,
    pub gave_up: Clusters,
}
