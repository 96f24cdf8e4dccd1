//! Figures as people read them.

use firstink_analysis::fixed;

pub const UNKNOWN: &str = "–";

pub fn duration(ms: Option<f64>) -> String {
    match ms {
        None => UNKNOWN.into(),
        Some(ms) if ms < 999.5 => format!("{} ms", fixed(ms, 0)),
        Some(ms) => format!("{:.2} s", ms / 1000.0),
    }
}

/// How a wait feels.
pub fn feel(ms: f64) -> &'static str {
    match ms {
        ..1_000.0 => "instant",
        ..=3_000.0 => "fast",
        _ => "slow",
    }
}

pub fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A model that sends nothing for this long is remarked on.
const NOTABLE_SILENCE_MS: f64 = 5_000.0;

/// What is said while a model sends nothing.
pub fn silence(ms: f64) -> Option<String> {
    let seconds = (ms / 1000.0).floor();
    (ms >= NOTABLE_SILENCE_MS).then(|| format!("The model has sent nothing for {seconds} s."))
}
