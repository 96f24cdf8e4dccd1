//! Whether a trouble is more than healthy traffic has, and if so where and since when.

use super::cases::{Case, SampledRows, Trouble};
use super::concentration::{Candidates, Concentration};
use super::incidence::Incidence;
use super::onset::{self, Onset};
use crate::stats::count::Count;

/// With fewer requests, or fewer that have a trouble, nothing is blamed.
pub const MIN_N: usize = 20;
pub const MIN_HITS: usize = 3;

impl Trouble {
    pub(super) const ALL: [Self; 3] = [Self::Slow, Self::Failed, Self::LeftEarly];

    /// Healthy traffic has up to this share of it.
    pub(super) fn usual_share(self) -> f64 {
        match self {
            Self::Slow => 0.01,
            Self::Failed => 0.02,
            Self::LeftEarly => 0.1,
        }
    }

    /// From this share on, the trouble is a problem even if it holds only for one label, or only
    /// since some time.
    fn acute_share(self) -> f64 {
        match self {
            Self::Slow | Self::Failed => 0.05,
            Self::LeftEarly => 0.2,
        }
    }
}

/// What is known of one trouble.
pub struct Problem {
    pub trouble: Trouble,
    pub incidence: Incidence,
    /// The standard deviation of the share in healthy traffic of this size.
    noise: f64,
    pub labels: Vec<Concentration>,
    pub onset: Option<Onset>,
}

impl Problem {
    /// Returns one problem for each trouble. The cases must be sorted by time.
    pub fn all(cases: &[Case], sampled: &SampledRows) -> [Self; 3] {
        let mut all = Trouble::ALL.map(|trouble| Self::count(trouble, cases));
        if !all.iter().any(Self::has_enough) {
            return all;
        }
        let candidates = Candidates::of(cases, &sampled.causes);
        for problem in all.iter_mut().filter(|it| it.has_enough()) {
            problem.labels = candidates.concentrations(problem.trouble);
            problem.onset = onset::find(problem.trouble, cases, &candidates);
            // Over a long period, a short incident is too small a part of the sample for its labels to show.
            if problem.labels.is_empty()
                && let Some(onset) = &problem.onset
            {
                let during: Vec<_> = cases
                    .iter()
                    .filter(|it| onset.covers(it))
                    .copied()
                    .collect();
                problem.labels =
                    Candidates::of(&during, &sampled.causes).concentrations(problem.trouble);
            }
        }
        all
    }

    fn count(trouble: Trouble, cases: &[Case]) -> Self {
        let mut incidence = Incidence::default();
        let mut count = Count::default();
        for case in cases {
            if let Some(is_hit) = case.has(trouble) {
                incidence.add(is_hit, case.weight);
                count.merge(Count::of(1, case.weight));
            }
        }
        let usual = trouble.usual_share();
        Self {
            trouble,
            incidence,
            noise: (usual * (1.0 - usual) / count.effective_n()).sqrt(),
            labels: Vec::new(),
            onset: None,
        }
    }

    pub fn share(&self) -> f64 {
        self.incidence.share()
    }

    pub fn has_enough(&self) -> bool {
        self.incidence.hits as usize >= MIN_HITS
    }

    /// Whether its share is this many standard deviations above the usual one.
    pub fn is_above_usual(&self, deviations: f64) -> bool {
        self.share() >= self.trouble.usual_share() + deviations * self.noise
    }

    /// Its onset, if the share since then is acute.
    pub fn acute_onset(&self) -> Option<&Onset> {
        let is_acute = |onset: &&Onset| onset.share_since >= self.trouble.acute_share();
        self.onset.as_ref().filter(is_acute)
    }

    pub fn has_acute_label(&self) -> bool {
        let mut labels = self.labels.iter();
        labels.any(|label| label.slow_within >= self.trouble.acute_share())
    }
}
