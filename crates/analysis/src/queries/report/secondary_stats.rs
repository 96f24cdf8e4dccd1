//! What explains a group's percentiles: how many requests succeeded, and what the cache did.

use firstink_core::Outcome;
use serde::{Deserialize, Serialize};

use crate::model::column::{Column, Derived};
use crate::model::group_key::{GroupKey, KeyValue};
use crate::queries::summary::{Subgroup, Summary, weight_cap};
use crate::stats::sample::rounded;

/// The subgroups for a [`SecondaryStats`] end with these keys.
pub const WARMTH_KEYS: [GroupKey; 2] = [
    GroupKey::Label(Column::Derived(Derived::Cache)),
    GroupKey::Label(Column::Derived(Derived::Warmth)),
];

/// The figures of a group other than the percentiles of its metric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SecondaryStats {
    /// Warm-up requests, which count nowhere else.
    pub warm_up: usize,
    /// The share that completed, of those that nobody gave up.
    pub success_rate: Option<f64>,
    /// The median share of a prompt that was cached.
    pub hit_rate: Option<f64>,
    /// The mean share of an answer's reading time in which the reader had nothing to read.
    pub starved_share: Option<f64>,
    /// The median of the cold requests divided by the median of the warm ones.
    pub cold_warm_ratio: Option<f64>,
}

/// One group's subgroups of the answers to three questions.
#[derive(Clone, Copy)]
pub struct GroupParts<'a> {
    pub metric: &'a [Subgroup],
    pub hit_rates: &'a [Subgroup],
    pub starved_shares: &'a [Subgroup],
}

impl SecondaryStats {
    pub(crate) fn of(subgroups: GroupParts, warm_up: usize) -> Self {
        Self {
            warm_up,
            success_rate: success_rate(subgroups.metric),
            hit_rate: median(subgroups.hit_rates),
            starved_share: Summary::of(subgroups.starved_shares)
                .values
                .mean()
                .map(rounded),
            cold_warm_ratio: cold_warm_ratio(subgroups.metric),
        }
    }
}

fn success_rate(subgroups: &[Subgroup]) -> Option<f64> {
    let cap = weight_cap(subgroups);
    let weight = |outcomes: &[Outcome]| {
        let with_one = subgroups
            .iter()
            .filter(|it| outcomes.contains(&it.ending.outcome));
        with_one
            .map(|subgroup| cap.apply(subgroup.count).weight)
            .sum::<f64>()
    };
    let completed = weight(&[Outcome::Completed]);
    let ended = completed + weight(&[Outcome::Error, Outcome::Truncated]);
    (ended > 0.0).then(|| rounded(completed / ended))
}

fn median<'a>(subgroups: impl IntoIterator<Item = &'a Subgroup>) -> Option<f64> {
    let sample = Summary::of(subgroups).sample();
    if sample.is_lower_bound(0.5) {
        return None;
    }
    sample.percentile(0.5)
}

/// An experiment's phases take precedence over what the cache did, so that a useless cache gives a
/// ratio of 1.
fn cold_warm_ratio(subgroups: &[Subgroup]) -> Option<f64> {
    let has_phases = subgroups
        .iter()
        .map(warmth_of)
        .any(|[_, phase]| *phase != KeyValue::None);
    let median_of = |phase_label, cache_label| {
        let has_label = |subgroup: &&Subgroup| {
            let [cache, phase] = warmth_of(subgroup);
            if has_phases {
                phase.label() == Some(phase_label)
            } else {
                cache.label() == Some(cache_label)
            }
        };
        median(subgroups.iter().filter(has_label))
    };
    let cold = median_of("cold", "miss")?;
    let warm = median_of("warm", "hit").filter(|&warm| warm > 0.0)?;
    Some(rounded(cold / warm))
}

/// A subgroup's values of the [`WARMTH_KEYS`]: the state of the cache, and the experiment's phase.
fn warmth_of(subgroup: &Subgroup) -> &[KeyValue; 2] {
    subgroup
        .key
        .last_chunk()
        .expect("the question ends with WARMTH_KEYS")
}
