//! Whether waits have two peaks on a logarithmic scale, with a valley between them that chance does not explain.

use std::ops::Range;

/// The bounds of the bandwidth, which is how far on either side of a grid point values are counted.
const MIN_BANDWIDTH: f64 = 0.12;
const MAX_BANDWIDTH: f64 = 0.3;
const GRID_POINTS_PER_BANDWIDTH: f64 = 3.0;
/// A valley must be lower than this share of the lower peak.
const MAX_VALLEY_SHARE: f64 = 0.6;
/// A valley must lie this many standard deviations below the lower peak.
const MIN_DEVIATIONS: f64 = 3.5;
/// At least one value in this many must lie on each side of a valley.
const MIN_SIDE_ONE_IN: usize = 25;

/// The values at the peaks on either side of the deepest valley. `values` must be sorted, and not empty.
pub fn two_peaks(values: &[f64]) -> Option<[f64; 2]> {
    let logs: Vec<_> = values.iter().map(|value| value.max(1.0).ln()).collect();
    let n = logs.len();
    let low = logs[0];
    let high = logs[n - 1];
    let interquartile_range = logs[n * 3 / 4] - logs[n / 4];
    // As usual for a density estimate, the bandwidth shrinks with the fifth root of n.
    let bandwidth =
        (interquartile_range * (n as f64).powf(-0.2)).clamp(MIN_BANDWIDTH, MAX_BANDWIDTH);

    let last_step = ((high - low) / bandwidth * GRID_POINTS_PER_BANDWIDTH) as usize;
    let grid: Vec<_> = (0..=last_step)
        .map(|step| low + step as f64 * bandwidth / GRID_POINTS_PER_BANDWIDTH)
        .collect();
    let count_below = |x: f64| logs.partition_point(|&log| log < x);
    let counts: Vec<_> = grid
        .iter()
        .map(|x| (count_below(x + bandwidth) - count_below(x - bandwidth)) as f64)
        .collect();
    let highest = |range: Range<usize>| range.max_by(|&a, &b| counts[a].total_cmp(&counts[b]));

    let mut peaks = None;
    let mut most_deviations = 0.0;
    for valley in 1..last_step {
        let left_peak = highest(0..valley)?;
        let right_peak = highest(valley + 1..grid.len())?;
        let peak_count = counts[left_peak].min(counts[right_peak]);
        let valley_count = counts[valley];
        let deviations = (peak_count - valley_count) / (peak_count + valley_count).sqrt();
        let on_the_left = count_below(grid[valley]);
        let smaller_side = on_the_left.min(n - on_the_left);
        let is_valley = valley_count < MAX_VALLEY_SHARE * peak_count
            && deviations > MIN_DEVIATIONS
            && smaller_side * MIN_SIDE_ONE_IN >= n;
        if is_valley && deviations >= most_deviations {
            most_deviations = deviations;
            peaks = Some([grid[left_peak].exp(), grid[right_peak].exp()]);
        }
    }
    peaks
}
