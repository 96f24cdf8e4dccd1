//! Times as people read and type them. All are in UTC, as on the command line, so that a link shows everybody the same.

use js_sys::Date;

const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];

pub const MINUTE_MS: f64 = 60_000.0;
pub const DAY_MS: f64 = 24.0 * 60.0 * MINUTE_MS;

fn date(ms: f64) -> Date {
    Date::new(&ms.into())
}

/// Writes a Unix time as `--since` takes it. Returns an empty string if the number is no time.
pub fn iso(ms: f64) -> String {
    let text = date(ms).to_json().as_string().unwrap_or_default();
    text.replace(":00.000Z", "Z").replace(".000Z", "Z")
}

/// The Unix time of a moment in an address. Returns `None` for a duration such as `24h`.
pub fn parse(text: &str) -> Option<f64> {
    let has_year = text.as_bytes().get(4) == Some(&b'-');
    if !has_year {
        return None;
    }
    let ms = Date::parse(text);
    ms.is_finite().then_some(ms)
}

/// What stands in a field for a moment or a duration in an address.
pub fn as_typed(text: &str) -> String {
    match parse(text) {
        Some(ms) => iso(ms).replace('T', " ").replace('Z', ""),
        None => text.into(),
    }
}

/// Turns the text of a field into a value for an address. A time without a zone is in UTC.
pub fn from_typed(text: &str) -> String {
    let text = text.trim().trim_end_matches("UTC").trim();
    let (day, clock) = text.split_once([' ', 'T']).unwrap_or_default();
    if !clock.contains(':') {
        return text.into();
    }
    let zero = if clock.find(':') == Some(1) { "0" } else { "" };
    let zone = if clock.contains(['Z', '+', '-']) {
        ""
    } else {
        "Z"
    };
    format!("{day}T{zero}{}{zone}", clock.replace(' ', ""))
}

/// Writes a day as in `30 Dec`, with the year if that is not this one.
pub fn day(ms: f64) -> String {
    let date = date(ms);
    let month = MONTHS.get(date.get_utc_month() as usize).unwrap_or(&"");
    let year = date.get_utc_full_year();
    if year == Date::new_0().get_utc_full_year() {
        format!("{} {month}", date.get_utc_date())
    } else {
        format!("{} {month} {year}", date.get_utc_date())
    }
}

/// Writes a time as in `14:05`.
pub fn clock(ms: f64) -> String {
    let date = date(ms);
    format!("{:02}:{:02}", date.get_utc_hours(), date.get_utc_minutes())
}

/// Writes a time as in `14:05:09`.
pub fn exact_clock(ms: f64) -> String {
    format!("{}:{:02}", clock(ms), date(ms).get_utc_seconds())
}

/// Writes a time as in `30 Dec 14:05:09`.
pub fn moment(ms: f64) -> String {
    format!("{} {}", day(ms), exact_clock(ms))
}

/// Writes a period as in `30 Dec 14:00 to 15:00 UTC`.
pub fn period(since_ms: f64, until_ms: f64) -> String {
    let is_short = until_ms - since_ms < 10.0 * MINUTE_MS;
    let clock = if is_short { exact_clock } else { clock };
    let start = format!("{} {}", day(since_ms), clock(since_ms));
    if day(since_ms) == day(until_ms) {
        format!("{start} to {} UTC", clock(until_ms))
    } else {
        format!("{start} to {} {} UTC", day(until_ms), clock(until_ms))
    }
}

/// Writes a time in the reader's own zone, and names the zone. Returns `None` if that is UTC.
pub fn local(ms: f64) -> Option<String> {
    let date = date(ms);
    (date.get_timezone_offset() != 0.0).then(|| date.to_time_string().into())
}

#[cfg(test)]
mod tests {
    use super::from_typed;

    #[test]
    fn a_typed_time_is_in_utc_unless_it_names_a_zone() {
        for (typed, meant) in [
            ("2026-01-31 9:00", "2026-01-31T09:00Z"),
            (" 2026-01-31 09:00:30 UTC", "2026-01-31T09:00:30Z"),
            ("2026-01-31 09:00 -08:00", "2026-01-31T09:00-08:00"),
            ("2026-01-31", "2026-01-31"),
            ("1h 30m", "1h 30m"),
        ] {
            assert_eq!(from_typed(typed), meant);
        }
    }
}
