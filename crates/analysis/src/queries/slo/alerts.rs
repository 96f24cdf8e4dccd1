//! When an error budget burns too fast. The long window shows that it matters, and the short one
//! that it is still going on.

use crate::stats::sample::rounded;

pub const HOUR_MS: f64 = 3_600_000.0;

/// With fewer records in the long window, one slow answer would wake somebody.
pub const MIN_RECORDS_FOR_ALERT: usize = 20;

/// A length of time as Prometheus writes it, and in ms.
pub type Window = (&'static str, f64);

struct Rule {
    severity: &'static str,
    long: Window,
    short: Window,
    /// The rule fires at the pace that spends this share of the error budget within the long window.
    budget_spent: f64,
}

/// The windows and the shares are those of Google's SRE workbook.
const RULES: [Rule; 3] = [
    Rule {
        severity: "page",
        long: ("1h", HOUR_MS),
        short: ("5m", HOUR_MS / 12.0),
        budget_spent: 0.02,
    },
    Rule {
        severity: "page",
        long: ("6h", 6.0 * HOUR_MS),
        short: ("30m", HOUR_MS / 2.0),
        budget_spent: 0.05,
    },
    Rule {
        severity: "ticket",
        long: ("3d", 72.0 * HOUR_MS),
        short: ("6h", 6.0 * HOUR_MS),
        budget_spent: 0.1,
    },
];

/// The cap on an alert's share. With a low target, the usual burn rates would need more than 100%
/// of the requests to breach.
const HIGHEST_SHARE: f64 = 0.9;

/// One of the alerts of an SLO.
#[non_exhaustive]
pub struct Alert {
    /// `page` or `ticket`.
    pub severity: &'static str,
    /// The long window, as Prometheus writes it and in ms.
    pub long: Window,
    /// The short window.
    pub short: Window,
    /// The alert fires when the share of breaches is above this in both windows.
    pub share: f64,
}

impl Alert {
    pub(crate) fn long_ms(&self) -> f64 {
        self.long.1
    }

    pub(crate) fn short_ms(&self) -> f64 {
        self.short.1
    }
}

/// The alerts of an SLO with this window and target, the most urgent first.
pub fn for_window(window_ms: f64, target: f64) -> impl Iterator<Item = Alert> {
    let allowed = 1.0 - target;
    RULES.into_iter().filter_map(move |rule| {
        let (_, long_ms) = rule.long;
        if long_ms > window_ms {
            return None;
        }
        let burn_rate = (rule.budget_spent * window_ms / long_ms).max(1.0);
        Some(Alert {
            severity: rule.severity,
            long: rule.long,
            short: rule.short,
            share: rounded((burn_rate * allowed).min(HIGHEST_SHARE.max(allowed))),
        })
    })
}
