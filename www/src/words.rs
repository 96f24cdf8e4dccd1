//! Figures as people read them.

use firstink_analysis::format_decimal;

pub const UNKNOWN: &str = "–";

pub fn duration(ms: Option<f64>) -> String {
    match ms {
        None => UNKNOWN.into(),
        Some(ms) if ms < 999.5 => format!("{} ms", format_decimal(ms, 0)),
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

/// The page shows a notice once a model has sent nothing for this long.
const NOTABLE_SILENCE_MS: f64 = 5_000.0;

/// The notice for a model that has sent nothing for `ms`, if that is long enough for one.
pub fn silence(ms: f64) -> Option<String> {
    if ms < NOTABLE_SILENCE_MS {
        return None;
    }
    let seconds = (ms / 1000.0).floor();
    Some(format!("The model has sent nothing for {seconds} s."))
}
