//! The labels where slow requests gather. The one that explains slowness best is taken first. Each
//! further one must still matter among requests that are alike in those taken, which leaves out
//! labels that only travel with the cause.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{HEALTHY_SHARE, Ranked, thinned};
use crate::Dimension;

/// Of two labels that split the requests in the same way, the earlier is named. What follows from
/// being slow, such as `retried` or `buffered`, is not among them.
const CAUSES: &str = "node,release,cache,input_bucket,model,reasoning_budget,concurrency,route,region,channel,variant,tenant,\
    surface,experiment,phase,connection,device,browser,page";

const ENOUGH: usize = 30_000;
const MAX_NAMED: usize = 4;

/// How often chance alone may name a label, over all that are tried.
const FALSE_ALARMS: f64 = 0.002;

/// A label must account for this part of the slow requests, and make being slow this many times as likely.
const MIN_PART: f64 = 0.15;
const MIN_RISK: f64 = 2.0;

/// One value of one label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Concentration {
    /// The label.
    pub dimension: String,
    /// Its value.
    pub value: String,
    /// The share of slow requests among those that have it.
    pub slow_within: f64,
    /// And among the others.
    pub slow_elsewhere: f64,
}

/// Requests, and the slow ones among them.
#[derive(Clone, Copy, Default)]
struct Count {
    all: f64,
    slow: f64,
}

impl Count {
    fn add(&mut self, is_slow: bool) {
        (self.all, self.slow) = (self.all + 1.0, self.slow + f64::from(u8::from(is_slow)));
    }

    fn without(self, part: Self) -> Self {
        Self {
            all: self.all - part.all,
            slow: self.slow - part.slow,
        }
    }

    fn share(self) -> f64 {
        self.slow / self.all.max(1.0)
    }

    fn log_likelihood(self) -> f64 {
        [self.slow, self.all - self.slow]
            .iter()
            .filter(|&&count| count > 0.0)
            .map(|count| count * (count / self.all).ln())
            .sum()
    }
}

pub fn find(ranked: &[Ranked], budget_ms: f64) -> Vec<Concentration> {
    let ranked = thinned(ranked, ENOUGH);
    let views: Vec<_> = ranked.iter().map(|(_, view)| *view).collect();
    let labels: Vec<_> = Dimension::with_tags(CAUSES, &views)
        .into_iter()
        .map(|label| {
            let values: Vec<_> = views
                .iter()
                .map(|&view| label.of(view).filter(|value| value != "unknown"))
                .collect();
            (label, values)
        })
        .collect();
    let is_slow = |index: usize| ranked[index].0 > budget_ms;
    // Each request's stratum says which of the labels taken so far it has.
    let (mut strata, mut found) = (vec![0_usize; ranked.len()], Vec::new());
    while found.len() < MAX_NAMED {
        let mut totals = vec![Count::default(); 1 << found.len()];
        strata
            .iter()
            .enumerate()
            .for_each(|(index, &stratum)| totals[stratum].add(is_slow(index)));
        let mut candidates = BTreeMap::<(usize, &str), Vec<Count>>::new();
        for (label, (_, values)) in labels.iter().enumerate() {
            for (index, value) in values
                .iter()
                .enumerate()
                .filter_map(|(index, value)| Some((index, value.as_deref()?)))
            {
                candidates
                    .entry((label, value))
                    .or_insert_with(|| vec![Count::default(); totals.len()])[strata[index]]
                    .add(is_slow(index));
            }
        }
        // By Chernoff's bound, chance gives a gain above g about once in e^g tries for each stratum.
        let needed = (candidates.len() as f64 / FALSE_ALARMS).ln() + found.len() as f64;
        let gains = candidates
            .iter()
            .map(|(key, counts)| (gain(counts, &totals), *key, counts))
            .filter(|(gain, ..)| *gain > needed);
        let Some((_, (label, value), counts)) = gains.rev().max_by(|a, b| a.0.total_cmp(&b.0))
        else {
            break;
        };
        let sum = |counts: &[Count]| {
            counts.iter().fold(Count::default(), |sum, it| Count {
                all: sum.all + it.all,
                slow: sum.slow + it.slow,
            })
        };
        let (within, (dimension, values)) = (sum(counts), &labels[label]);
        strata.iter_mut().zip(values).for_each(|(stratum, own)| {
            *stratum |= usize::from(own.as_deref() == Some(value)) << found.len()
        });
        let (slow_within, slow_elsewhere) = (within.share(), sum(&totals).without(within).share());
        found.push(Concentration {
            dimension: dimension.to_string(),
            value: value.into(),
            slow_within,
            slow_elsewhere,
        });
    }
    found
}

/// How much better slowness is explained with this value than without; 0 if its effect is small.
fn gain(within: &[Count], totals: &[Count]) -> f64 {
    let (mut gain, mut slow, mut expected) = (0.0, 0.0, 0.0);
    for (stratum, (&within, &total)) in within.iter().zip(totals).enumerate() {
        let others = total.without(within);
        // A slow node is slowest for its largest model. That model is a cause only if the node is sound without it.
        let only_adds =
            stratum > 0 && others.share() > MIN_RISK * totals[0].share() + HEALTHY_SHARE;
        if others.all == 0.0 || only_adds {
            continue;
        }
        let better = within.log_likelihood() + others.log_likelihood() - total.log_likelihood();
        gain += if within.share() > others.share() {
            better
        } else {
            0.0
        };
        (slow, expected) = (slow + within.slow, expected + within.all * others.share());
    }
    let all_slow: f64 = totals.iter().map(|total| total.slow).sum();
    if slow - expected >= MIN_PART * all_slow && slow >= MIN_RISK * expected {
        gain
    } else {
        0.0
    }
}
