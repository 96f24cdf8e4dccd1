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
const FINE: usize = 4;

const MAX_BINS: usize = 1 << 16;
const MIN_CYCLES: usize = 4;
const MIN_SLOW: usize = 12;

/// The chance of a false peak is about e to the minus this.
const MARGIN: f64 = 7.0;

pub fn period_ms(waits: &[Case], labels: &[Concentration]) -> Option<f64> {
    let timed = surprises(waits, labels);
    let times = || timed.iter().map(|(ms, _)| *ms);
    let (from_ms, slow) = (
        times().reduce(f64::min)?,
        timed.iter().filter(|(_, surprise)| *surprise > 0.0).count(),
    );
    let span_ms = Some(times().reduce(f64::max)? - from_ms)
        .filter(|&ms| ms > 0.0 && slow.min(timed.len() - slow) >= MIN_SLOW)?;

    let variance: f64 = timed.iter().map(|(_, surprise)| surprise * surprise).sum();
    let bins = timed.len().next_power_of_two().clamp(64, MAX_BINS);
    let mut signal = vec![Complex::new(0.0, 0.0); bins * FINE];
    for (ms, surprise) in &timed {
        signal[((ms - from_ms) / span_ms * bins as f64) as usize].re += surprise;
    }
    transform(&mut signal);
    let power: Vec<_> = signal[..signal.len() / 2]
        .iter()
        .map(|point| point.norm_sqr() / variance)
        .collect();

    let (needed, highest) = (
        (bins as f64).ln() + MARGIN,
        power[MIN_CYCLES * FINE..]
            .iter()
            .copied()
            .fold(0.0, f64::max),
    );
    // Bursts at random times raise whole stretches of the spectrum, so a peak must stand out from its own.
    let stands_out = |at: usize| {
        let reach = (at / 2).clamp(12 * FINE, 500 * FINE);
        let mut around =
            power[at.saturating_sub(reach).max(1)..power.len().min(at + reach)].to_vec();
        around.order_by(f64::total_cmp);
        power[at] > needed * around[around.len() / 2] / std::f64::consts::LN_2
    };
    // Short stalls have strong overtones. The period is that of the lowest strong peak.
    let is_peak = |&at: &usize| {
        power[at] > needed.max(highest / 2.0)
            && power[at] >= power[at - 1]
            && power[at] >= power[at + 1]
    };
    let mut peaks = (MIN_CYCLES * FINE..power.len() - 1)
        .filter(is_peak)
        .take(100);
    peaks
        .find(|&at| stands_out(at))
        .map(|at| span_ms * FINE as f64 / at as f64)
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

/// Each request's start, and whether it was slow less how likely that was for its labels. So no peak
/// comes from a rhythm of the traffic itself, or from a monitor that asks a slow model in its turn.
fn surprises(waits: &[Case], labels: &[Concentration]) -> Vec<(f64, f64)> {
    let labels: Vec<(Dimension, _)> = labels
        .iter()
        .filter_map(|it| Some((it.dimension.parse().ok()?, &it.value)))
        .collect();
    // A stratum has one bit for each label.
    let mut strata = vec![Vec::new(); 1 << labels.len()];
    for case in waits {
        let mut stratum = 0;
        for (label, named) in &labels {
            stratum =
                2 * stratum + usize::from(label.of(&case.row).as_deref() == Some(named.as_str()));
        }
        let is_slow = f64::from(u8::from(case.trouble.is_some()));
        strata[stratum].extend(case.time.map(|ms| (ms, is_slow)));
    }
    let less_the_share = |alike: Vec<(f64, f64)>| {
        let share = alike.iter().map(|(_, is_slow)| is_slow).sum::<f64>() / alike.len() as f64;
        alike
            .into_iter()
            .map(move |(ms, is_slow)| (ms, is_slow - share))
    };
    strata.into_iter().flat_map(less_the_share).collect()
}
