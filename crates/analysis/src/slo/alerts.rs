//! When an error budget burns too fast. The long window shows that it matters, and the short one
//! that it is still going on.

use super::Slo;

pub const HOUR_MS: f64 = 3_600_000.0;

/// With fewer records in the long window, one slow answer would wake somebody.
pub const MIN_RECORDS: usize = 20;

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

pub struct Alert {
    pub severity: &'static str,
    pub long: Window,
    pub short: Window,
    /// It fires when the share of breaches is above this in both.
    pub share: f64,
}

impl Slo {
    /// The most urgent first.
    pub(super) fn alerts(&self) -> impl Iterator<Item = Alert> {
        ALERTS
            .into_iter()
            .filter(|(_, long, ..)| long.1 <= self.window_ms)
            .map(|(severity, long, short, spent)| {
                let burn_rate = (spent * self.window_ms / long.1).max(1.0);
                let share =
                    (burn_rate * (1.0 - self.target)).min(HIGHEST_SHARE.max(1.0 - self.target));
                Alert {
                    severity,
                    long,
                    short,
                    share: crate::sample::rounded(share),
                }
            })
    }
}
