//! When a request was made.

use std::time::Duration;

use firstink_core::{Field, Record};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp, Unit};

use crate::InvalidQuery;

/// A page's clock that is further off than this is not believed.
const MAX_CLOCK_ERROR_MS: f64 = 10.0 * 60_000.0;

/// The start of a request in Unix ms: its `time`, or its arrival where the page's clock was off.
pub fn start_ms(record: &Record) -> Option<f64> {
    let (time, received) = (record.number(Field::Time), record.number(Field::Received));
    let is_from_a_page = record.text(Field::Vantage) == Some("browser");
    // A record is sent when its answer ends, which can be many minutes after it started.
    let sent = time.map(|time| time + record.number(Field::TotalMs).unwrap_or(0.0));
    let is_off = sent
        .zip(received)
        .is_some_and(|(sent, received)| (sent - received).abs() > MAX_CLOCK_ERROR_MS);
    if is_from_a_page && is_off {
        received
    } else {
        time.or(received)
    }
}

/// Reads a `--since` or `--until` value as Unix ms: a duration before `now`, a date in UTC, or a moment.
pub fn parse_moment(text: &str, now: Timestamp) -> Result<f64, InvalidQuery> {
    let ago = || {
        let span = text.parse::<Span>().ok()?.abs();
        let ms = span
            .total((Unit::Millisecond, SpanRelativeTo::days_are_24_hours()))
            .ok()?;
        Some(now.as_millisecond() as f64 - ms)
    };
    let date = || {
        Some(
            text.parse::<Date>()
                .ok()
                .filter(|_| text.len() == 10)?
                .to_zoned(TimeZone::UTC)
                .ok()?
                .timestamp(),
        )
    };
    let moment = text
        .parse::<Timestamp>()
        .ok()
        .or_else(date)
        .map(|moment| moment.as_millisecond() as f64);
    moment.or_else(ago).ok_or_else(|| {
        InvalidQuery(format!(
            "{text:?} is not a time; give a duration (30m, 24h, 7d), a date (2026-01-31) or a moment (2026-01-31T09:00Z)"
        ))
    })
}

/// Reads a duration such as `30d` or `90s`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let length = text
        .parse::<Span>()
        .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let length = length
        .ok()
        .and_then(|length| Duration::try_from(length).ok())
        .filter(|length| !length.is_zero());
    length.ok_or_else(|| {
        format!("{text:?} is not a duration; write one such as 30s, 10m, 12h or 30d")
    })
}

/// A duration in a sentence.
pub(crate) fn written(ms: f64) -> String {
    match ms {
        ..999.5 => format!("{ms:.0} ms"),
        ..9_995.0 => format!("{:.2} s", ms / 1000.0),
        _ => format!("{:.0} s", ms / 1000.0),
    }
}
