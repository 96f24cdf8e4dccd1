//! Whether the arms are as large as was planned. If they are not, something other than chance has sorted the people.

use crate::model::error::InvalidQuery;
use crate::stats::sequential::radius;

/// The chance of a false warning in an experiment, however often it is looked at.
const FALSE_WARNINGS: f64 = 0.002;

/// Each variant's planned share. `text` is such as `spinner=90,skeleton=10`, or empty for equal shares.
pub fn planned_shares(text: &str, variants: &[&str]) -> Result<Vec<f64>, InvalidQuery> {
    let mut weights = Vec::new();
    for variant in variants {
        let Some(weight) = planned_weight(text, variant) else {
            return Err(InvalidQuery(format!(
                "the planned split gives no weight above 0 for {variant:?}; write NAME=WEIGHT,NAME=WEIGHT"
            )));
        };
        weights.push(weight);
    }
    let sum: f64 = weights.iter().sum();
    Ok(weights.iter().map(|weight| weight / sum).collect())
}

fn planned_weight(text: &str, variant: &str) -> Option<f64> {
    if text.trim().is_empty() {
        return Some(1.0);
    }
    let mut pairs = text.split(',').filter_map(|item| item.rsplit_once('='));
    let (_, weight) = pairs.find(|(name, _)| name.trim() == variant)?;
    let weight: f64 = weight.trim().trim_end_matches('%').parse().ok()?;
    (weight.is_finite() && weight > 0.0).then_some(weight)
}

/// `visits` are those that were counted in each arm. Answers would not do, since a better design may bring more of them.
/// `min_variances` are those that the shares are known to have, because some people come back.
pub fn is_uneven(visits: &[f64], planned: &[f64], min_variances: &[f64]) -> bool {
    let all: f64 = visits.iter().sum();
    let alpha = FALSE_WARNINGS / visits.len() as f64;
    let is_off = |arm: usize| {
        let share = visits[arm] / all;
        let planned = planned[arm];
        // A small arm's count has a long tail, which the larger of the two variances covers.
        let variance = f64::max(planned * (1.0 - planned), share * (1.0 - share)) / all;
        (share - planned).abs() > radius(variance.max(min_variances[arm]), alpha)
    };
    visits.len() > 1 && (0..visits.len()).any(is_off)
}
