//! Whether slow requests come at regular times: a sharp peak in the spectrum of "was this request slow".

use std::sync::Arc;

use rustfft::algorithm::Radix4;
use rustfft::algorithm::butterflies::{Butterfly1, Butterfly2};
use rustfft::num_complex::Complex;
use rustfft::{Fft, FftDirection};

use super::cases::Case;
use super::concentration::Concentration;
use crate::model::dimension::Dimension;
use crate::stats::sorting::Sorting;

/// The spectrum has this many points for each cycle over the data, so that no peak falls between two.
const OVERSAMPLING: usize = 4;
const MIN_BINS: usize = 64;

const MAX_BINS: usize = 1 << 16;
const MIN_CYCLES: usize = 4;
const MIN_SLOW: usize = 12;

/// A false peak has a chance of about e^-`MARGIN`.
const MARGIN: f64 = 7.0;
/// The bounds of how far on either side of a peak the spectrum is taken as its noise, in points.
const MIN_NOISE_REACH: usize = 12 * OVERSAMPLING;
const MAX_NOISE_REACH: usize = 500 * OVERSAMPLING;
const MAX_PEAKS_TRIED: usize = 100;

/// The time between the bursts of slow requests, if they come regularly.
pub fn period_ms(waits: &[Case], labels: &[Concentration]) -> Option<f64> {
    let residuals = residuals(waits, labels);
    let times = || residuals.iter().map(|(ms, _)| *ms);
    let from_ms = times().reduce(f64::min)?;
    let span_ms = times().reduce(f64::max)? - from_ms;
    let slow_count = residuals
        .iter()
        .filter(|(_, residual)| *residual > 0.0)
        .count();
    let other_count = residuals.len() - slow_count;
    if span_ms <= 0.0 || slow_count.min(other_count) < MIN_SLOW {
        return None;
    }

    let bins = residuals
        .len()
        .next_power_of_two()
        .clamp(MIN_BINS, MAX_BINS);
    let mut signal = vec![Complex::new(0.0, 0.0); bins * OVERSAMPLING];
    for (ms, residual) in &residuals {
        let bin = ((ms - from_ms) / span_ms * bins as f64) as usize;
        signal[bin].re += residual;
    }
    transform(&mut signal);
    let variance: f64 = residuals
        .iter()
        .map(|(_, residual)| residual * residual)
        .sum();
    let power: Vec<_> = signal[..signal.len() / 2]
        .iter()
        .map(|point| point.norm_sqr() / variance)
        .collect();

    let threshold = (bins as f64).ln() + MARGIN;
    let peak = lowest_strong_peak(&power, threshold)?;
    Some(span_ms * OVERSAMPLING as f64 / peak as f64)
}

/// The index of the strong peak with the lowest frequency. The strongest peak would not do, because
/// short stalls have strong overtones.
fn lowest_strong_peak(power: &[f64], threshold: f64) -> Option<usize> {
    let first = MIN_CYCLES * OVERSAMPLING;
    let highest = power[first..].iter().copied().fold(0.0, f64::max);
    let is_strong_peak = |&index: &usize| {
        power[index] > threshold.max(highest / 2.0)
            && power[index] >= power[index - 1]
            && power[index] >= power[index + 1]
    };
    (first..power.len() - 1)
        .filter(is_strong_peak)
        .take(MAX_PEAKS_TRIED)
        .find(|&peak| stands_out(power, peak, threshold))
}

/// Bursts at random times raise whole stretches of the spectrum, so a peak must stand out from the
/// stretch around it.
fn stands_out(power: &[f64], peak: usize, threshold: f64) -> bool {
    let reach = (peak / 2).clamp(MIN_NOISE_REACH, MAX_NOISE_REACH);
    let start = peak.saturating_sub(reach).max(1);
    let end = power.len().min(peak + reach);
    let mut around = power[start..end].to_vec();
    around.order_by(f64::total_cmp);
    let median = around[around.len() / 2];
    // The power of noise is exponentially distributed, so its mean is its median divided by ln 2.
    power[peak] > threshold * median / std::f64::consts::LN_2
}

/// The Fourier transform of a signal whose length is a power of two. The library's own choice of an
/// algorithm would bring all the others into the page.
fn transform(signal: &mut [Complex<f64>]) {
    let doublings = signal.len().ilog2();
    let base: Arc<dyn Fft<f64>> = if doublings.is_multiple_of(2) {
        Arc::new(Butterfly1::new(FftDirection::Forward))
    } else {
        Arc::new(Butterfly2::new(FftDirection::Forward))
    };
    Radix4::new_with_base(doublings / 2, base).process(signal);
}

/// Each request's start with its residual: 1 if it was slow or 0 if not, minus the share of slow
/// requests among those with the same labels. So no peak comes from a rhythm of the traffic itself,
/// or from a monitor that asks a slow model at regular times.
fn residuals(waits: &[Case], labels: &[Concentration]) -> Vec<(f64, f64)> {
    let labels: Vec<(Dimension, _)> = labels
        .iter()
        .filter_map(|it| Some((it.dimension.parse().ok()?, &it.value)))
        .collect();
    // The index of a stratum has one bit for each label.
    let mut strata = vec![Vec::new(); 1 << labels.len()];
    for case in waits {
        let Some(start_ms) = case.time else {
            continue;
        };
        let mut stratum = 0;
        for (label, value) in &labels {
            let has_value = label.of(&case.row).as_deref() == Some(value.as_str());
            stratum = (stratum << 1) | usize::from(has_value);
        }
        let slowness = if case.trouble.is_some() { 1.0 } else { 0.0 };
        strata[stratum].push((start_ms, slowness));
    }

    let mut residuals = Vec::new();
    for stratum in strata {
        let slow_count: f64 = stratum.iter().map(|(_, slowness)| slowness).sum();
        let slow_share = slow_count / stratum.len() as f64;
        for (start_ms, slowness) in stratum {
            residuals.push((start_ms, slowness - slow_share));
        }
    }
    residuals
}
