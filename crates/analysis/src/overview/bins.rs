//! A metric's distribution.

use crate::request::View;

const BINS: u32 = 32;

/// Waits spread over orders of magnitude, so the bins grow by a factor. Values under 1 share the first.
pub fn edges(range: Option<(f64, f64)>) -> Vec<f64> {
    let Some((low, high)) = range else {
        return Vec::new();
    };
    let low = (low / 1.1).max(1.0);
    let factor = (high * 1.1 / low).max(2.0);
    (0..=BINS)
        .map(|bin| low * factor.powf(f64::from(bin) / f64::from(BINS)))
        .collect()
}

pub fn shares(edges: &[f64], ranked: &[(f64, View)]) -> Vec<f64> {
    let mut shares = vec![0.0; edges.len().saturating_sub(1)];
    let (total, last): (f64, _) = (
        ranked.iter().map(|(_, view)| view.weight()).sum(),
        shares.len().saturating_sub(1),
    );
    for (value, view) in ranked {
        shares[edges
            .partition_point(|edge| edge <= value)
            .saturating_sub(1)
            .min(last)] += view.weight() / total;
    }
    shares
}
