//! What explains a group's percentiles: how many requests succeeded, and what the cache did.

use serde::{Deserialize, Serialize};

use crate::model::column::{Column, Derived};
use crate::model::group_key::{GroupKey, KeyValue};
use crate::queries::summary::{Part, Summary};
use crate::stats::sample::rounded;

/// The parts for a [`Beside`] end with these keys.
pub const WARMTH_KEYS: [GroupKey; 2] = [
    GroupKey::Label(Column::Derived(Derived::Warmth)),
    GroupKey::Label(Column::Derived(Derived::Cache)),
];

/// The figures of a group that are no percentile of its metric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Beside {
    /// Warm-up requests, which count nowhere else.
    pub warm_up: usize,
    /// The share that completed, of those that nobody gave up.
    pub success_rate: Option<f64>,
    /// The median share of a prompt that was cached.
    pub hit_rate: Option<f64>,
    /// The median of the cold requests over that of the warm ones.
    pub cold_warm_ratio: Option<f64>,
}

/// What an experiment meant goes before what the cache did, so that a useless cache gives 1.
pub fn cold_warm_ratio(parts: &[Part]) -> Option<f64> {
    let has_phases = parts.iter().any(|part| phase(part) != &KeyValue::None);
    let median = |phase_label, cache_label| {
        let is_so = |part: &&Part| match has_phases {
            true => phase(part).label() == Some(phase_label),
            false => cache(part).label() == Some(cache_label),
        };
        Summary::of(parts.iter().filter(is_so))
            .values
            .sample()
            .percentile(0.5)
    };
    let cold = median("cold", "miss")?;
    let warm = median("warm", "hit").filter(|&warm| warm > 0.0)?;
    Some(rounded(cold / warm))
}

fn phase(part: &Part) -> &KeyValue {
    &part.key[part.key.len() - 2]
}

fn cache(part: &Part) -> &KeyValue {
    &part.key[part.key.len() - 1]
}
