//! The dashboard's figures and names as people read them.

use firstink_analysis::{Figures, Metric, VantagePoint, format_decimal};
pub use firstink_www::words::{UNKNOWN, duration};

/// What stands for the requests that lack a label.
pub const NO_VALUE: &str = "(none)";

/// The metrics on offer. The address may name any other.
pub const METRICS: &[(&str, &str)] = &[
    ("wait_ms", "Wait: click to paint"),
    ("first_feedback_ms", "First feedback"),
    ("first_token_ms", "First token"),
    ("first_content_ms", "First answer text"),
    ("first_paint_ms", "First paint"),
    ("server_first_token_ms", "Server's first token"),
    ("queue_ms", "Queue"),
    ("prefill_ms", "Prefill"),
    ("headers_ms", "Headers"),
    ("gap_max_ms", "Longest gap"),
    ("paint_starved_ms", "Nothing to read"),
    ("freeze_max_ms", "Longest freeze"),
    ("tokens_per_s", "Tokens a second"),
    ("tail_ms", "First token to end"),
    ("total_ms", "Whole answer"),
    ("turn_ms", "Whole turn"),
    ("turn_steps", "Requests in a turn"),
    ("shift_px", "Shift from skeleton"),
];

pub fn metric_name(metric: &str) -> String {
    METRICS
        .iter()
        .find(|(name, _)| *name == metric)
        .map_or(metric, |(_, words)| words)
        .into()
}

/// How a metric's values are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Time,
    Share,
    Plain,
}

impl Unit {
    pub fn of(metric: &str) -> Self {
        if metric.ends_with("_ms") {
            Self::Time
        } else if metric.parse().is_ok_and(Metric::is_share) {
            Self::Share
        } else {
            Self::Plain
        }
    }

    pub fn write(self, value: Option<f64>) -> String {
        match self {
            Self::Time => duration(value),
            Self::Share => percent(value),
            Self::Plain => value.map_or(UNKNOWN.into(), |value| {
                format_decimal(value, 1).trim_end_matches(".0").into()
            }),
        }
    }

    /// Writes a value, with ≥ in front if it is only a lower bound.
    pub fn bounded(self, value: Option<f64>, is_lower_bound: bool) -> String {
        let sign = if is_lower_bound { "≥\u{a0}" } else { "" };
        format!("{sign}{}", self.write(value))
    }

    /// The percentile of this name, such as `p95`.
    pub fn percentile(self, figures: &Figures, name: &str) -> String {
        self.bounded(figures.percentile(name), figures.is_lower_bound(name))
    }

    /// Writes a round value briefly, as an axis needs it.
    pub fn short(self, value: f64) -> String {
        // Adding 0.0 turns a negative zero into a plain one.
        let trim = |value: f64| (value * 1000.0).round() / 1000.0 + 0.0;
        match self {
            Self::Share => format!("{}%", trim(value * 100.0)),
            Self::Time if value >= 1000.0 => format!("{} s", trim(value / 1000.0)),
            Self::Time if value != 0.0 => format!("{} ms", trim(value)),
            _ => trim(value).to_string(),
        }
    }

    /// Writes a value with its sign. A value that rounds to zero has no sign.
    pub fn signed(self, value: f64) -> String {
        let size = self.write(Some(value.abs()));
        if size == self.write(Some(0.0)) {
            size
        } else if value < 0.0 {
            format!("−{size}")
        } else {
            format!("+{size}")
        }
    }
}

/// Writes an interval, given its low and its high end. An end is `None` if it is not known.
pub fn interval(ends: [Option<f64>; 2], write: impl Fn(f64) -> String) -> Option<String> {
    match ends.map(|end| end.map(&write)) {
        [Some(low), Some(high)] => Some(format!("{low} to {high}")),
        [Some(low), None] => Some(format!("{low} or more")),
        [None, Some(high)] => Some(format!("{high} or less")),
        [None, None] => None,
    }
}

/// The percentile at which a metric's slowest twentieth begins.
pub fn tail_percentile(metric: &str) -> &'static str {
    if metric.parse().is_ok_and(Metric::is_rate) {
        "p5"
    } else {
        "p95"
    }
}

pub fn percent(share: Option<f64>) -> String {
    share.map_or(UNKNOWN.into(), |share| {
        format_decimal(share * 100.0, 1).replace('-', "−") + "%"
    })
}

/// A count with commas between its thousands.
pub fn thousands(count: usize) -> String {
    match count {
        ..1_000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1_000), count % 1_000),
    }
}

/// Writes a count with its noun, as in `1,200 answers`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", thousands(count))
}

/// A difference of two shares, in percentage points.
pub fn points(difference: f64) -> String {
    Unit::Plain.signed(difference * 100.0)
}

/// All requests of some figures, however they ended.
pub fn request_count(figures: &Figures) -> usize {
    figures.n + figures.errors + figures.gave_up + figures.missing
}

pub fn error_share(figures: &Figures) -> f64 {
    figures.errors as f64 / request_count(figures).max(1) as f64
}

pub fn gave_up_interval(figures: &Figures) -> Option<String> {
    let ends = [figures.gave_up_rate_low, figures.gave_up_rate_high];
    interval(ends, |end| percent(Some(end)))
}

pub fn group_name(key: &[Option<String>]) -> String {
    key.iter()
        .map(|value| value.as_deref().unwrap_or(NO_VALUE))
        .collect::<Vec<_>>()
        .join(" · ")
}

pub fn point_name(point: &VantagePoint) -> String {
    let vantage = point.vantage.name();
    match &point.hop {
        Some(hop) => format!("{vantage} · {hop}"),
        None => vantage.into(),
    }
}

/// What a segment stands for.
pub fn segment_meaning(segment: &str) -> &'static str {
    match segment.split(':').next().unwrap_or_default() {
        "lead" => "In the page, from the click to the request",
        "network" => "Between the browser and the outermost edge",
        "transit" => "The network, proxies and any untraced back end",
        "hop" => "Between this edge and the next vantage point inwards",
        "span" => "Other work that the answer waited for",
        "backend" => "In the back end, outside any of its spans",
        "tool" => "A tool that ran before the first text",
        "retry" => "Failed model calls, and the pauses after them",
        "provider" => "From a model call to its first token",
        "queue" => "Waiting for the model server to take it on",
        "tokenize" => "Preparing the prompt",
        "prefill" => "Reading the prompt",
        "kv_ready" => "Waiting for the KV cache, beyond the forward pass",
        "first_decode" => "Computing the first token",
        "flush" => "Sending the first token",
        "server" => "In the model server, not broken down",
        "reasoning" => "From the first token to the first answer text",
        "render" => "In the page, from the first answer text to its paint",
        _ => "No source accounts for this time",
    }
}
