//! The weighted Kaplan–Meier estimate of how long something lasts, where some observations were cut short.
//!
//! An *event* is an observation that was seen to its end. A *censored* one is only known to have lasted
//! at least so long. Its weight goes to those that lasted longer, which assumes that it was like them.

use super::sorting::sort_by_value;

/// The tail is too thin to trust once it has fewer observations than this, and each would stand for
/// more than this many. Otherwise the value of the one person who stayed would be given to all who
/// left.
const THIN_TAIL_N: f64 = 5.0;

/// The state of the estimate after one observation.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub value: f64,
    weight: f64,
    /// The weight of the observations from this one on.
    pub at_risk: f64,
    /// The estimated share that lasts longer.
    pub surviving: f64,
    /// Greenwood's sum: the variance of the logarithm of `surviving`, if each unit of weight were one observation.
    pub greenwood: f64,
    /// For an event, its weight with what the censored ones have passed on to it. Otherwise 0.
    mass: f64,
}

/// Where the weight of all observations lies, as `(value, weight)` pairs from the least up.
pub struct Masses {
    /// The events, with the weights that they have gained.
    pub known: Vec<(f64, f64)>,
    /// What is only known to last at least so long. It follows all that is known.
    pub bounds: Vec<(f64, f64)>,
}

pub struct Survival {
    /// The state before any observation, and then one step for each.
    steps: Vec<Step>,
}

impl Survival {
    /// Both lists hold `(value, weight)` pairs. Of two equal values, the event comes first.
    pub fn of(mut events: Vec<(f64, f64)>, mut censored: Vec<(f64, f64)>) -> Self {
        sort_by_value(&mut events);
        sort_by_value(&mut censored);
        let total: f64 = events.iter().chain(&censored).map(|it| it.1).sum();
        let mut step = Step {
            value: f64::NEG_INFINITY,
            weight: 0.0,
            at_risk: total,
            surviving: 1.0,
            greenwood: 0.0,
            mass: 0.0,
        };
        let mut steps = vec![step];
        let mut events = events.into_iter().peekable();
        let mut censored = censored.into_iter().peekable();
        loop {
            let next_censored = censored.peek().map_or(f64::INFINITY, |it| it.0);
            let event = events.next_if(|it| it.0 <= next_censored);
            let Some((value, weight)) = event.or_else(|| censored.next()) else {
                return Self { steps };
            };
            // Sums of weights are not exact, and the last observation must not lose more than is left.
            let remaining = (step.at_risk - weight).max(0.0);
            step.value = value;
            step.weight = weight;
            step.mass = 0.0;
            if event.is_some() {
                let lost = step.surviving * weight / (remaining + weight);
                step.mass = lost * total;
                step.surviving = (step.surviving - lost).max(0.0);
                step.greenwood += weight / (step.at_risk * remaining);
            }
            steps.push(step);
            step.at_risk = remaining;
        }
    }

    /// The weight of all observations.
    pub fn total(&self) -> f64 {
        self.steps[0].at_risk
    }

    /// The state of the estimate once this value is reached.
    pub fn at(&self, value: f64) -> Step {
        self.steps[self.steps.partition_point(|it| it.value <= value) - 1]
    }

    /// The first step after which no more than this share lasts.
    pub fn reaching(&self, surviving: f64) -> Option<Step> {
        let index = self
            .steps
            .partition_point(|it| it.surviving > surviving + 1e-9);
        self.steps.get(index).copied()
    }

    /// The greatest value that observations of at least this weight have reached.
    pub fn observed_until(&self, at_risk: f64) -> f64 {
        let enough = self.steps.partition_point(|it| it.at_risk >= at_risk);
        self.steps[enough.saturating_sub(1)].value
    }

    /// Passes the weight of the censored observations on to the events. `typical_weight` is the
    /// weight of one observation.
    pub fn masses(&self, typical_weight: f64) -> Masses {
        let (trusted, thin) = self.steps.split_at(self.thin_tail_start(typical_weight));
        let events = trusted.iter().filter(|step| step.mass > 0.0);
        let last = trusted[trusted.len() - 1];
        let mut bounds = Vec::new();
        if last.mass == 0.0 || !thin.is_empty() {
            let own_weight = thin.first().map_or(0.0, |step| step.at_risk);
            bounds.push((last.value, last.surviving * self.total() - own_weight));
            bounds.extend(thin.iter().map(|step| (step.value, step.weight)));
        }
        Masses {
            known: events.map(|step| (step.value, step.mass)).collect(),
            bounds,
        }
    }

    /// The index of the first step from which too few observations would stand for too many.
    fn thin_tail_start(&self, typical_weight: f64) -> usize {
        let is_thin = |&index: &usize| {
            let before = self.steps[index - 1];
            let step = self.steps[index];
            step.at_risk < (THIN_TAIL_N - 0.5) * typical_weight
                && before.surviving * self.total() > (THIN_TAIL_N + 1e-6) * step.at_risk
                && before.value < step.value
        };
        let start = (1..self.steps.len()).find(is_thin);
        start.unwrap_or(self.steps.len())
    }

    /// The share of the information on the median that censoring has left. It is 1 without any.
    pub fn efficiency_at_median(&self) -> f64 {
        let last = self.steps[self.steps.len() - 1];
        let step = self.reaching(0.5).unwrap_or(last);
        let uncensored = (1.0 - step.surviving) / (step.surviving * self.total());
        // Without an event, or without a survivor, the ratio is NaN, and `min` then gives 1.
        (uncensored / step.greenwood).min(1.0)
    }
}
