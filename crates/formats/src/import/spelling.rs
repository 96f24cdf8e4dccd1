//! Numbers and dates as spreadsheets write them. Where a cell could be read in two ways, the file's
//! other cells decide, and if they do not, the cell is refused.

use firstink_analysis::parse_timestamp;

use super::columns::UNITS;

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

/// Spreadsheets count days from the end of 1899.
const DAYS_TO_1970: f64 = 25_569.0;

pub fn is_blank(cell: &str) -> bool {
    [
        "", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none",
    ]
    .iter()
    .any(|blank| blank.eq_ignore_ascii_case(cell))
}

pub fn truth(cell: &str) -> Option<bool> {
    match cell.to_lowercase().trim_end_matches('.') {
        "true" | "t" | "yes" | "y" | "1" | "1.0" | "ok" | "success" | "succeeded"
        | "successful" | "completed" | "wahr" | "vrai" | "是" | "成功" => Some(true),
        "false" | "f" | "no" | "n" | "0" | "0.0" | "error" | "fail" | "failed" | "failure"
        | "timeout" | "falsch" | "faux" | "否" | "失败" => Some(false),
        _ => None,
    }
}

/// How one file writes things, as far as it shows.
#[derive(Default)]
pub struct Spelling {
    decimal_mark: Option<char>,
    /// A column that is not read has a number such as `0,25`. The columns that are read go first.
    has_decimal_comma_elsewhere: bool,
    is_day_first: Option<bool>,
}

impl Spelling {
    pub fn see_number(&mut self, cell: &str) {
        self.decimal_mark = self
            .decimal_mark
            .or_else(|| own_decimal_mark(&split_unit(cell).0));
    }

    /// Looks at a cell of any column. Only a leading zero tells a number from a list such as `1,2`.
    pub fn see_any(&mut self, cell: &str) {
        let is_digits = |text: &str| text.len() > 1 && text.bytes().all(|it| it.is_ascii_digit());
        self.has_decimal_comma_elsewhere |= cell.strip_prefix("0,").is_some_and(is_digits);
    }

    pub fn see_moment(&mut self, cell: &str) {
        if let Some([first @ ..=31, second, _]) = date_parts(split_time(cell).0) {
            self.is_day_first = self
                .is_day_first
                .or((first > 12 || second > 12).then_some(first > 12));
        }
    }

    /// The number, and the milliseconds in its unit if it has one.
    pub fn number(&self, cell: &str, is_count: bool) -> Result<(f64, Option<f64>), &'static str> {
        let (digits, unit) = split_unit(cell);
        let mark = match (own_decimal_mark(&digits), self.decimal_mark) {
            (Some(mark), _) => mark,
            // What is left is one mark before three digits, or none.
            _ if is_count => ' ',
            (_, Some(mark)) => mark,
            _ if self.has_decimal_comma_elsewhere => ',',
            _ if digits.contains(',') => {
                return Err(
                    "has a comma that could be a decimal one or group thousands; save the file without thousands separators, or with decimal points",
                );
            }
            _ => '.',
        };
        let plain: String = digits
            .chars()
            .filter_map(|c| {
                if c == mark {
                    Some('.')
                } else {
                    Some(c).filter(|c| !".,".contains(*c))
                }
            })
            .collect();
        plain
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .map(|number| (number, unit))
            .ok_or("is not a number")
    }

    /// Unix ms. A time without a zone is in UTC.
    pub fn moment(&self, cell: &str) -> Result<f64, &'static str> {
        if let Ok((number, None)) = self.number(cell, false).map_err(drop).and_then(|found| {
            if date_parts(cell).is_none() {
                Ok(found)
            } else {
                Err(())
            }
        }) {
            return match number {
                20_000.0..80_000.0 => Ok(((number - DAYS_TO_1970) * 86_400_000.0).round()),
                1e8..1e11 => Ok(number * 1e3),
                1e11..1e14 => Ok(number),
                1e14..1e17 => Ok(number / 1e3),
                1e17..1e20 => Ok(number / 1e6),
                _ => Err("is neither a date nor a Unix time"),
            };
        }
        if let Some(ms) = parse_timestamp(cell) {
            return Ok(ms);
        }
        let fault = "is not a date; write it as 2026-01-31 09:00:00";
        let (date, time) = split_time(cell);
        let [year, month, day] = match (date_parts(date).ok_or(fault)?, self.is_day_first) {
            (parts, _) if parts[0] > 31 => parts,
            ([first, second, year], _)
                if first > 12
                    || first == second
                    || date.contains(|c: char| c == '.' || c.is_ascii_alphabetic()) =>
            {
                [year, second, first]
            }
            ([first, second, year], Some(true)) if second <= 12 => [year, second, first],
            ([first, second, year], Some(_)) => [year, first, second],
            _ => return Err("could have the day or the month first; write it as 2026-01-31"),
        };
        let year = if year < 100 { year + 2000 } else { year };
        let at = |time: &str| parse_timestamp(&format!("{year:04}-{month:02}-{day:02}T{time}"));
        let in_utc = || at(&format!("{}Z", clock(time)?));
        at(&time.replace(' ', "")).or_else(in_utc).ok_or(fault)
    }
}

fn split_unit(cell: &str) -> (String, Option<f64>) {
    let narrow = |c: char| {
        char::from_u32(u32::from(c).wrapping_sub(0xfee0))
            .filter(|_| ('！'..='～').contains(&c))
            .unwrap_or(c)
    };
    let text: String = cell
        .chars()
        .map(narrow)
        .filter(|c| !c.is_whitespace() && !"'’".contains(*c))
        .collect();
    let text = text.replace('−', "-");
    let found = UNITS
        .iter()
        .find_map(|(unit, ms)| Some((text.strip_suffix(unit)?.to_owned(), Some(*ms))));
    found.unwrap_or((text, None))
}

/// The decimal mark that a number shows beyond doubt. A mark that it repeats leaves the other one.
fn own_decimal_mark(digits: &str) -> Option<char> {
    let (whole, decimals) = digits.trim_start_matches('-').rsplit_once(['.', ','])?;
    let mark = digits[..digits.len() - decimals.len()]
        .chars()
        .next_back()?;
    if whole.contains(mark) {
        return Some(if mark == '.' { ',' } else { '.' });
    }
    let could_group =
        decimals.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    (!could_group && decimals.starts_with(|c: char| c.is_ascii_digit())).then_some(mark)
}

fn split_time(cell: &str) -> (&str, &str) {
    let Some(colon) = cell.find(':') else {
        return (cell, "");
    };
    let date = cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    (date.trim_end_matches(['T', ' ', ',']), &cell[date.len()..])
}

/// In the order written, except that a month's name goes in the middle.
pub fn date_parts(date: &str) -> Option<[i16; 3]> {
    if date.len() == 8 && date.bytes().all(|digit| digit.is_ascii_digit()) {
        return Some([
            date[..4].parse().ok()?,
            date[4..6].parse().ok()?,
            date[6..].parse().ok()?,
        ]);
    }
    let words: Vec<_> = date
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let month = words.iter().find_map(|word| {
        MONTHS
            .iter()
            .position(|month| word.to_ascii_lowercase().starts_with(month))
    });
    let numbers: Vec<i16> = words
        .iter()
        .filter_map(|word| {
            word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h'])
                .parse()
                .ok()
        })
        .collect();
    match (&numbers[..], month) {
        (&[first, last], Some(month)) => Some([first, month as i16 + 1, last]),
        (&[first, second, last], None) if words.len() == 3 => Some([first, second, last]),
        _ => None,
    }
}

/// A time of day on the 24-hour clock, with two digits for the hour.
fn clock(time: &str) -> Option<String> {
    let time = time.to_ascii_lowercase();
    let time = ["utc", "gmt"]
        .iter()
        .fold(time.trim(), |time, zone| time.trim_end_matches(zone).trim());
    let digits = time.trim_end_matches(['a', 'p', 'm', ' ']);
    let Some((hour, rest)) = digits.split_once(':') else {
        return time.is_empty().then(|| "00:00".into());
    };
    let hour: u8 = hour.parse().ok()?;
    let hour = if time.ends_with('m') {
        hour % 12 + if time.ends_with("pm") { 12 } else { 0 }
    } else {
        hour
    };
    Some(format!("{hour:02}:{rest}"))
}

#[cfg(test)]
mod tests {
    use super::Spelling;

    #[test]
    fn a_doubtful_number_is_read_as_the_files_others_are_or_refused() {
        let read = |other: &str, cell| {
            let mut spelling = Spelling::default();
            spelling.see_number(other);
            spelling.number(cell, false).ok().map(|(number, _)| number)
        };
        assert_eq!(
            [
                read("0,5", "1,234"),
                read("12.5", "1,234"),
                read("7", "1,234")
            ],
            [Some(1.234), Some(1234.0), None]
        );
        assert_eq!(
            [
                read("0,5", "1.234"),
                read("7", "1.234"),
                read("7", "1 234,5 ms")
            ],
            [Some(1234.0), Some(1.234), Some(1234.5)]
        );
        assert_eq!(
            [
                read("7", "1,234,567"),
                read("7", "1.5E+03"),
                read("7", "inf")
            ],
            [Some(1_234_567.0), Some(1500.0), None]
        );
    }

    #[test]
    fn one_moment_in_many_spellings() {
        let spelling = Spelling::default();
        for cell in [
            "2026-01-31T21:00:00Z",
            "2026-01-31 22:00:00+01:00",
            "2026/1/31 21:00",
            "31.01.2026 21:00:00 UTC",
            "31/01/26 21:00",
            "Jan 31, 2026 9:00 PM",
            "31-Jan-2026 21:00",
            "2026年1月31日 21:00",
            "1769893200",
            "1769893200000",
            "46053.875",
        ] {
            assert_eq!(spelling.moment(cell), Ok(1_769_893_200_000.0), "{cell}");
        }
    }

    #[test]
    fn a_doubtful_date_is_read_as_the_files_others_are_or_refused() {
        let mut spelling = Spelling::default();
        assert!(
            spelling
                .moment("01/02/2026")
                .unwrap_err()
                .contains("day or the month")
        );
        spelling.see_moment("1/31/2026");
        assert_eq!(spelling.moment("01/02/2026"), spelling.moment("2026-01-02"));
    }
}
