//! Takes apart a date and a time as a spreadsheet writes them, such as `Jan 31, 2026 9:00 PM`.

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

/// Spreadsheets count days from the end of 1899.
const DAYS_TO_1970: f64 = 25_569.0;
const DAY_MS: f64 = 86_400_000.0;

/// The letters of `st`, `nd`, `rd` and `th`, as in `31st`.
const ORDINAL_LETTERS: [char; 6] = ['s', 't', 'n', 'd', 'r', 'h'];

/// Reads a time that is written as one number. Its size shows whether it counts a spreadsheet's
/// days, or Unix seconds, milliseconds, microseconds or nanoseconds.
pub fn number_to_unix_ms(number: f64) -> Option<f64> {
    match number {
        20_000.0..80_000.0 => Some(((number - DAYS_TO_1970) * DAY_MS).round()),
        1e8..1e11 => Some(number * 1e3),
        1e11..1e14 => Some(number),
        1e14..1e17 => Some(number / 1e3),
        1e17..1e20 => Some(number / 1e6),
        _ => None,
    }
}

/// Splits a cell into its date and its time of day, which starts with the digits before the first colon.
pub fn split_time(cell: &str) -> (&str, &str) {
    let Some(colon) = cell.find(':') else {
        return (cell, "");
    };
    let before_hour = cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let date = before_hour.trim_end_matches(['T', ' ', ',']);
    let time = &cell[before_hour.len()..];
    (date, time)
}

/// The three numbers of a date, in the order in which they are written. A month that is given by
/// its name always goes in the middle.
pub fn date_parts(date: &str) -> Option<[i16; 3]> {
    if date.len() == 8 && date.bytes().all(|digit| digit.is_ascii_digit()) {
        let year = date[..4].parse().ok()?;
        let month = date[4..6].parse().ok()?;
        let day = date[6..].parse().ok()?;
        return Some([year, month, day]);
    }
    let words: Vec<_> = date
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let named_month = words.iter().find_map(|word| month_number(word));
    let numbers: Vec<i16> = words
        .iter()
        .filter_map(|word| word.trim_end_matches(ORDINAL_LETTERS).parse().ok())
        .collect();
    match (&numbers[..], named_month) {
        (&[first, last], Some(month)) => Some([first, month, last]),
        (&[first, second, last], None) if words.len() == 3 => Some([first, second, last]),
        _ => None,
    }
}

/// The number, from 1, of the month with this English name.
fn month_number(name: &str) -> Option<i16> {
    let name = name.to_ascii_lowercase();
    let index = MONTHS.iter().position(|month| name.starts_with(month))?;
    Some(index as i16 + 1)
}

/// Rewrites a time of day such as `9:00 PM UTC` as `21:00`. The empty time is midnight.
pub fn to_24_hour_clock(time: &str) -> Option<String> {
    let time = time.to_ascii_lowercase();
    let mut time = time.trim();
    for zone in ["utc", "gmt"] {
        time = time.trim_end_matches(zone).trim();
    }
    if time.is_empty() {
        return Some("00:00".into());
    }
    let digits = time.trim_end_matches(['a', 'p', 'm', ' ']);
    let (hour, rest) = digits.split_once(':')?;
    let mut hour: u8 = hour.parse().ok()?;
    let has_am_or_pm = time.ends_with('m');
    if has_am_or_pm {
        hour %= 12;
    }
    if time.ends_with("pm") {
        hour += 12;
    }
    Some(format!("{hour:02}:{rest}"))
}
