//! When an error budget burns too fast. The long window shows that it matters, and the short one
//! that it is still going on.

use crate::stats::sample::rounded;

pub const HOUR_MS: f64 = 3_600_000.0;

/// With fewer records in the long window, one slow answer would wake somebody.
pub const MIN_RECORDS_FOR_ALERT: usize = 20;

/// A length of time as Prometheus writes it, and in ms.
pub type Window = (&'static str, f64);

/// The windows and the shares are those of Google's SRE workbook.
const ALERTS: [(&str, Window, Window, f64); 3] = [
    ("page", ("1h", HOUR_MS), ("5m", HOUR_MS / 12.0), 0.02),
    ("page", ("6h", 6.0 * HOUR_MS), ("30m", HOUR_MS / 2.0), 0.05),
    ("ticket", ("3d", 72.0 * HOUR_MS), ("6h", 6.0 * HOUR_MS), 0.1),
];

/// With a low target, the usual burn rates would take more than every request.
const HIGHEST_SHARE: f64 = 0.9;

/// One of the alerts of an SLO.
#[non_exhaustive]
pub struct Alert {
    /// `page` or `ticket`.
    pub severity: &'static str,
    /// The long window, as Prometheus writes it and in ms.
    pub long: Window,
    /// The short one.
    pub short: Window,
    /// It fires when the share of breaches is above this in both.
    pub share: f64,
}

/// Those of an SLO with this window and target, the most urgent first.
pub fn for_window(window_ms: f64, target: f64) -> impl Iterator<Item = Alert> {
    let allowed = 1.0 - target;
    let alert = move |(severity, long, short, spent): (_, Window, _, f64)| {
        let burn_rate = (spent * window_ms / long.1).max(1.0);
        Alert {
            severity,
            long,
            short,
            share: rounded((burn_rate * allowed).min(HIGHEST_SHARE.max(allowed))),
        }
    };
    let fitting = ALERTS
        .into_iter()
        .filter(move |(_, long, ..)| long.1 <= window_ms);
    fitting.map(alert)
}
