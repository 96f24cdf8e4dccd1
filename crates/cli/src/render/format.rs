//! Figures and labels as the cells of a table show them.

use firstink_analysis::{Metric, format_decimal};

/// Writes a number with one decimal, or a dash if there is none.
pub fn figure(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format_decimal(value, 1))
}

pub fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format_decimal(share * 100.0, 1) + "%")
}

/// Writes a value of the named metric: a share as a percentage, and any other as a figure.
pub fn measure(metric: &str, value: Option<f64>) -> String {
    if metric.parse().is_ok_and(Metric::is_share) {
        percent(value)
    } else {
        figure(value)
    }
}

/// Marks a figure that is only a lower bound.
pub fn bounded(text: String, is_lower_bound: bool) -> String {
    if is_lower_bound {
        format!("≥{text}")
    } else {
        text
    }
}

/// Puts a plus sign before a figure that is above zero.
pub fn signed(text: String) -> String {
    let is_above_zero = !text.starts_with('-') && text.contains(|it| matches!(it, '1'..='9'));
    if is_above_zero {
        format!("+{text}")
    } else {
        text
    }
}

/// An end is `None` if it is not known.
pub fn interval(low: Option<String>, high: Option<String>) -> Option<String> {
    match (low, high) {
        (Some(low), Some(high)) => Some(format!("{low} to {high}")),
        (Some(low), None) => Some(format!("≥{low}")),
        (None, Some(high)) => Some(format!("≤{high}")),
        (None, None) => None,
    }
}

pub fn label(value: &Option<String>) -> String {
    value.clone().unwrap_or_else(|| "(none)".into())
}

/// Writes a number with no decimals, or a dash if there is none.
pub fn whole(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format_decimal(value, 0))
}

/// Returns the mark for a count that is too small to trust the tail's percentiles.
pub fn small_sample_mark(is_tail_reliable: bool) -> &'static str {
    if is_tail_reliable { "" } else { "*" }
}
