//! The labels where slow requests gather. The one that explains slowness best is taken first. Each
//! further one must still matter among requests that are alike in those taken, which leaves out
//! labels that only travel with the cause.

use std::collections::HashMap;

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::ranked::{HEALTHY_SHARE, Ranked, thinned};
use crate::model::cells::Cells;
use crate::model::column::{Column, Derived};
use crate::stats::sorting::Sorting;

/// Of two labels that split the requests in the same way, the earlier is named. What follows from
/// being slow, such as `retried` or `buffered`, is not among them.
pub const CAUSES: &[Column] = &[
    Column::Field(Field::Node),
    Column::Field(Field::Release),
    Column::Derived(Derived::Cache),
    Column::Derived(Derived::InputBucket),
    Column::Field(Field::Model),
    Column::Field(Field::ReasoningBudget),
    Column::Field(Field::Concurrency),
    Column::Field(Field::Route),
    Column::Field(Field::Region),
    Column::Field(Field::Channel),
    Column::Field(Field::Variant),
    Column::Field(Field::Tenant),
    Column::Field(Field::Surface),
    Column::Field(Field::Experiment),
    Column::Field(Field::Phase),
    Column::Field(Field::Connection),
    Column::Field(Field::Device),
    Column::Field(Field::Browser),
    Column::Field(Field::Page),
];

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
        self.all += 1.0;
        self.slow += f64::from(u8::from(is_slow));
    }

    fn sum(counts: &[Self]) -> Self {
        Self {
            all: counts.iter().map(|count| count.all).sum(),
            slow: counts.iter().map(|count| count.slow).sum(),
        }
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

/// One value of one label, with the indexes of the requests that have it.
struct Candidate<'a> {
    column: &'a Column,
    value: String,
    members: Vec<usize>,
}

/// `tags` are the columns of the tags that the requests have.
pub fn find(ranked: &[Ranked], tags: &[Column], budget_ms: f64) -> Vec<Concentration> {
    let ranked = thinned(ranked, ENOUGH);
    let candidates: Vec<_> = CAUSES
        .iter()
        .chain(tags)
        .flat_map(|column| candidates_of(column, &ranked))
        .collect();
    let is_slow: Vec<_> = ranked.iter().map(|(value, _)| *value > budget_ms).collect();
    let everyone: Vec<_> = (0..ranked.len()).collect();
    // Each request's stratum says which of the labels taken so far it has.
    let mut strata = vec![0_usize; ranked.len()];
    let mut found = Vec::new();
    while found.len() < MAX_NAMED {
        let by_stratum = |members: &[usize]| {
            let mut counts = vec![Count::default(); 1 << found.len()];
            for &index in members {
                counts[strata[index]].add(is_slow[index]);
            }
            counts
        };
        let totals = by_stratum(&everyone);
        // By Chernoff's bound, chance gives a gain above g about once in e^g tries for each stratum.
        let needed = (candidates.len() as f64 / FALSE_ALARMS).ln() + found.len() as f64;
        let gains = candidates
            .iter()
            .map(|candidate| (gain(&by_stratum(&candidate.members), &totals), candidate))
            .filter(|(gain, _)| *gain > needed);
        let Some((_, best)) = gains.rev().max_by(|a, b| a.0.total_cmp(&b.0)) else {
            break;
        };
        let within = Count::sum(&by_stratum(&best.members));
        for &index in &best.members {
            strata[index] |= 1 << found.len();
        }
        found.push(Concentration {
            dimension: best.column.to_string(),
            value: best.value.clone(),
            slow_within: within.share(),
            slow_elsewhere: Count::sum(&totals).without(within).share(),
        });
    }
    found
}

fn candidates_of<'a>(column: &'a Column, ranked: &[Ranked]) -> Vec<Candidate<'a>> {
    let mut by_value = HashMap::<_, Vec<_>>::new();
    for (index, (_, row)) in ranked.iter().enumerate() {
        if let Some(value) = row.label(column).filter(|value| value != "unknown") {
            by_value.entry(value).or_default().push(index);
        }
    }
    let mut candidates: Vec<_> = by_value
        .into_iter()
        .map(|(value, members)| Candidate {
            column,
            value: value.into_owned(),
            members,
        })
        .collect();
    candidates.order_by(|a, b| a.value.cmp(&b.value));
    candidates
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
