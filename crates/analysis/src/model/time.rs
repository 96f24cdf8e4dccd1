//! When a request was made.

use std::ops::Range;
use std::time::Duration;

use firstink_core::{Field, Record};
use iso8601::parsers::{parse_date, parse_time};
use jiff::civil::{Date, ISOWeekDate, Weekday};
use jiff::tz::Offset;
use jiff::{Span, SpanRelativeTo, Timestamp, Unit};

use super::error::InvalidQuery;
use super::number::format_decimal;

/// A page's clock that is further off than this is not believed.
const MAX_CLOCK_ERROR_MS: f64 = 10.0 * 60_000.0;

/// The start of a request in Unix ms: its `time`, or its arrival where the page's clock was off.
pub fn start_ms(record: &Record) -> Option<f64> {
    let time = record.number(Field::Time);
    let received = record.number(Field::Received);
    let (Some(time_ms), Some(received_ms)) = (time, received) else {
        return time.or(received);
    };
    let is_from_a_page = record.text(Field::Vantage) == Some("browser");
    // A record is sent when its answer ends, which can be many minutes after it started.
    let sent_ms = time_ms + record.number(Field::TotalMs).unwrap_or(0.0);
    let is_clock_off = (sent_ms - received_ms).abs() > MAX_CLOCK_ERROR_MS;
    if is_from_a_page && is_clock_off {
        received
    } else {
        time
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
    let date =
        || parse_timestamp(&format!("{text}T00:00Z")).filter(|_| text.len() == "YYYY-MM-DD".len());
    let moment = parse_timestamp(text).or_else(date);
    moment.or_else(ago).ok_or_else(|| {
        InvalidQuery(format!(
            "{text:?} is not a time; give a duration (30m, 24h, 7d), a date (2026-01-31) or a moment (2026-01-31T09:00Z)"
        ))
    })
}

/// Reads an ISO 8601 date and time with an offset, such as `2026-01-31 10:00+01`, as Unix ms.
///
/// Jiff's own parser would bring the text of all its errors into the page, which is a tenth of the worker's size.
pub fn parse_timestamp(text: &str) -> Option<f64> {
    // Java adds the zone's name in brackets.
    let text = text.split('[').next()?.to_ascii_uppercase();
    let (date, time) = text.split_once(['T', ' '])?;
    if !time.contains(['Z', '+', '-']) {
        return None;
    }
    let (b"", iso8601::Date::YMD { year, month, day }) = parse_date(date.as_bytes()).ok()? else {
        return None;
    };
    let (b"", time) = parse_time(time.as_bytes()).ok()? else {
        return None;
    };
    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    let midnight = Offset::UTC.to_timestamp(date.into()).ok()?;
    let hours = f64::from(time.hour) - f64::from(time.tz_offset_hours);
    let minutes = hours * 60.0 + f64::from(time.minute) - f64::from(time.tz_offset_minutes);
    let seconds = minutes * 60.0 + f64::from(time.second);
    Some(midnight.as_millisecond() as f64 + seconds * 1000.0 + f64::from(time.millisecond))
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

/// Formats a duration for use in a sentence.
pub(crate) fn format_duration(ms: f64) -> String {
    match ms {
        ..999.5 => format!("{} ms", format_decimal(ms, 0)),
        ..9_995.0 => format!("{:.2} s", ms / 1000.0),
        _ => format!("{:.0} s", ms / 1000.0),
    }
}

/// Formats a Unix time to the second, as `--since` takes it.
pub(crate) fn format_timestamp(ms: f64) -> String {
    let moment = Timestamp::from_millisecond(ms as i64).unwrap_or_default();
    let time = Offset::UTC.to_datetime(moment);
    format!(
        "{}T{:02}:{:02}:{:02}Z",
        time.date(),
        time.hour(),
        time.minute(),
        time.second()
    )
}

/// A step of time by the calendar, in UTC.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Calendar {
    Hour,
    Day,
    Week,
}

impl Calendar {
    pub const ALL: [Self; 3] = [Self::Hour, Self::Day, Self::Week];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Day => "day",
            Self::Week => "week",
        }
    }

    pub fn length_ms(self) -> f64 {
        match self {
            Self::Hour => 3_600_000.0,
            Self::Day => 24.0 * Self::Hour.length_ms(),
            Self::Week => 7.0 * Self::Day.length_ms(),
        }
    }

    /// When step 0 begins. Weeks begin on a Monday, and Unix time on a Thursday.
    pub fn origin_ms(self) -> f64 {
        match self {
            Self::Week => -3.0 * Self::Day.length_ms(),
            Self::Hour | Self::Day => 0.0,
        }
    }

    /// The name of a step, such as `2026-01-31T09:00Z`, `2026-01-31` or `2026-W05`.
    pub fn label(self, step: i64) -> Option<String> {
        let start_ms = self.origin_ms() + step as f64 * self.length_ms();
        let start = Offset::UTC.to_datetime(Timestamp::from_millisecond(start_ms as i64).ok()?);
        Some(match self {
            Self::Hour => format!("{}T{:02}:00Z", start.date(), start.hour()),
            Self::Day => start.date().to_string(),
            Self::Week => {
                let date = start.iso_week_date();
                format!("{}-W{:02}", date.year(), date.week())
            }
        })
    }

    /// The step that has this name, in Unix ms.
    pub fn period(self, label: &str) -> Option<Range<f64>> {
        let start = match label.split_once("-W") {
            Some((year, week)) => {
                let monday =
                    ISOWeekDate::new(year.parse().ok()?, week.parse().ok()?, Weekday::Monday);
                monday.ok()?.date().to_string()
            }
            None => label.to_owned(),
        };
        let start_ms = parse_moment(&start, Timestamp::UNIX_EPOCH).ok()?;
        let step = (start_ms - self.origin_ms()) / self.length_ms();
        (self.label(step as i64)? == label).then(|| start_ms..start_ms + self.length_ms())
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::{Calendar, parse_timestamp};

    #[test]
    fn a_timestamp_is_read_as_jiff_reads_it() {
        for text in [
            "2026-01-31T21:00Z",
            "2026-01-31t21:00:07.123456z",
            "2026-01-31 22:00:00+01",
            "2026-01-31T22:00:00,5+0100",
            "2026-02-01T00:30:00-03:30",
            "2026-01-31T22:00+01:00[Europe/Paris]",
            "20260131T210000Z",
            "2026-01-31T21:00:00",
            "2026-02-30T21:00Z",
            "2026-01-31T21:61Z",
            "2026-01-31T21:00Z or so",
            "2026-01-31",
        ] {
            let expected = text.parse().ok().map(Timestamp::as_millisecond);
            assert_eq!(
                parse_timestamp(text),
                expected.map(|ms| ms as f64),
                "{text}"
            );
        }
    }

    #[test]
    fn the_first_day_of_2027_lies_in_the_last_week_of_2026() {
        let ms = 1_798_794_000_000.0;
        for (calendar, label) in
            Calendar::ALL
                .into_iter()
                .zip(["2027-01-01T09:00Z", "2027-01-01", "2026-W53"])
        {
            let step = (ms - calendar.origin_ms()) / calendar.length_ms();
            assert_eq!(calendar.label(step as i64).unwrap(), label);
            assert!(calendar.period(label).unwrap().contains(&ms));
        }
        assert_eq!(Calendar::Day.period("2027-01-01T09:00Z"), None);
    }
}
