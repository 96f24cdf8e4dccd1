//! The labels where a trouble gathers. The one that explains it best is taken first. Each further one
//! must still matter among requests that are alike in those taken, which leaves out labels that only
//! travel with the cause.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::cases::{Case, Trouble, subsample};
use super::incidence::Incidence;
use crate::model::cells::Cells;
use crate::model::column::Column;
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;

const MAX_SAMPLE_SIZE: usize = 30_000;
const MAX_NAMED: usize = 4;

/// How often chance alone may name a label, over all that are tried.
const FALSE_ALARMS: f64 = 0.002;

/// A label must account for this share of the trouble.
const MIN_SHARE_OF_TROUBLE: f64 = 0.15;
/// A label must make the trouble this many times as likely.
pub const MIN_RELATIVE_RISK: f64 = 2.0;

/// Shares that differ by less than this are alike.
const NEGLIGIBLE_SHARE: f64 = 0.01;

/// One value of one label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Concentration {
    /// What gathers there.
    pub trouble: Trouble,
    /// The label.
    pub dimension: String,
    /// Its value.
    pub value: String,
    /// The share of the requests with that value that have the trouble.
    pub slow_within: f64,
    /// The share of the other requests that have the trouble.
    pub slow_elsewhere: f64,
}

/// One value of one label, with the indexes of the requests that have it.
pub struct Candidate<'a> {
    pub column: &'a Column,
    pub value: String,
    pub members: Vec<usize>,
}

/// Some requests, with every label that they have.
pub struct Candidates<'a> {
    pub cases: Vec<Case<'a>>,
    pub labels: Vec<Candidate<'a>>,
}

impl<'a> Candidates<'a> {
    pub fn of(cases: &[Case<'a>], causes: &'a [Column]) -> Self {
        let cases = subsample(cases, MAX_SAMPLE_SIZE);
        let labels = causes.iter().flat_map(|it| values_of(it, &cases)).collect();
        Self { cases, labels }
    }

    /// The labels where this trouble gathers, the strongest first.
    pub fn concentrations(&self, trouble: Trouble) -> Vec<Concentration> {
        let everyone: Vec<_> = (0..self.cases.len()).collect();
        let outcomes: Vec<_> = self
            .cases
            .iter()
            .map(|it| (it.has(trouble), it.weight))
            .collect();
        // Each request's stratum says which of the labels taken so far it has.
        let mut strata = vec![0_usize; self.cases.len()];
        let mut found = Vec::new();
        while found.len() < MAX_NAMED {
            let by_stratum = |members: &[usize]| {
                let mut counts = vec![Incidence::default(); 1 << found.len()];
                for &index in members {
                    if let (Some(is_hit), weight) = outcomes[index] {
                        counts[strata[index]].add(is_hit, weight);
                    }
                }
                counts
            };
            let totals = by_stratum(&everyone);
            // By Chernoff's bound, chance gives a gain above g about once in e^g tries for each stratum.
            let needed = (self.labels.len() as f64 / FALSE_ALARMS).ln() + found.len() as f64;
            let gains = self
                .labels
                .iter()
                .map(|candidate| (gain(&by_stratum(&candidate.members), &totals), candidate))
                .filter(|(gain, _)| *gain > needed);
            // `max_by` takes the last of equals, so reversing makes the earlier cause win a tie.
            let Some((_, best)) = gains.rev().max_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            let within = Incidence::sum(&by_stratum(&best.members));
            for &index in &best.members {
                strata[index] |= 1 << found.len();
            }
            found.push(Concentration {
                trouble,
                dimension: best.column.to_string(),
                value: best.value.clone(),
                slow_within: rounded(within.share()),
                slow_elsewhere: rounded(Incidence::sum(&totals).without(within).share()),
            });
        }
        found
    }
}

fn values_of<'a>(column: &'a Column, cases: &[Case]) -> Vec<Candidate<'a>> {
    let mut by_value = HashMap::<_, Vec<_>>::new();
    for (index, case) in cases.iter().enumerate() {
        if let Some(value) = case.row.label(column).filter(|value| value != "unknown") {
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

/// How much better the trouble is explained with this value than without; 0 if its effect is small.
fn gain(within: &[Incidence], totals: &[Incidence]) -> f64 {
    let mut gain = 0.0;
    let mut observed = 0.0;
    let mut expected = 0.0;
    for (stratum, (&within, &total)) in within.iter().zip(totals).enumerate() {
        let others = total.without(within);
        // A slow node is slowest for its largest model. That model is a cause only if the node is sound without it.
        let only_adds = stratum > 0
            && others.share() > MIN_RELATIVE_RISK * totals[0].share() + NEGLIGIBLE_SHARE;
        if others.records == 0.0 || only_adds {
            continue;
        }
        gain += total.gain_from(within);
        observed += within.hit_weight;
        expected += within.weight * others.share();
    }
    let all = Incidence::sum(totals).hit_weight;
    if observed - expected >= MIN_SHARE_OF_TROUBLE * all && observed >= MIN_RELATIVE_RISK * expected
    {
        gain
    } else {
        0.0
    }
}
