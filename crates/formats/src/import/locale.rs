//! How one file writes numbers and dates. Where a cell could be read in two ways, the file's other
//! cells decide, and if they do not, the cell is refused.

use firstink_analysis::parse_timestamp;

use super::dates::{date_parts, number_to_unix_ms, split_time, to_24_hour_clock};
use super::numbers::{evident_decimal_mark, split_unit};

/// What a column's numbers are. That decides how `1,234` and `1.234` are read.
#[derive(Clone, Copy, PartialEq)]
pub enum NumberKind {
    /// They are whole numbers, so a mark before three digits groups thousands.
    Count,
    Decimal,
}

/// The number in a cell.
pub struct Quantity {
    pub number: f64,
    /// The milliseconds in the unit that the cell names, if it names one.
    pub unit_ms: Option<f64>,
}

/// What the cells of one file have shown so far.
#[derive(Default)]
pub struct Locale {
    decimal_mark: Option<char>,
    /// Some column, imported or not, has a number such as `0,25`. `decimal_mark` outranks this.
    has_decimal_comma_elsewhere: bool,
    is_day_first: Option<bool>,
}

impl Locale {
    /// Learns from a cell of a numeric column. The first cell that shows a decimal mark decides.
    pub fn observe_number(&mut self, cell: &str) {
        if self.decimal_mark.is_none() {
            let (digits, _) = split_unit(cell);
            self.decimal_mark = evident_decimal_mark(&digits);
        }
    }

    /// Learns from a cell of any column. Only a leading zero tells a number from a list such as `1,2`.
    pub fn observe_any(&mut self, cell: &str) {
        if let Some(decimals) = cell.strip_prefix("0,")
            && decimals.len() > 1
            && decimals.bytes().all(|byte| byte.is_ascii_digit())
        {
            self.has_decimal_comma_elsewhere = true;
        }
    }

    /// Learns from a cell of a date column. The first date with a day above 12 decides.
    pub fn observe_timestamp(&mut self, cell: &str) {
        if self.is_day_first.is_some() {
            return;
        }
        let (date, _) = split_time(cell);
        if let Some([first @ ..=31, second, _]) = date_parts(date)
            && (first > 12 || second > 12)
        {
            self.is_day_first = Some(first > 12);
        }
    }

    pub fn number(&self, cell: &str, kind: NumberKind) -> Result<Quantity, &'static str> {
        let (digits, unit_ms) = split_unit(cell);
        let decimal_mark = self.decimal_mark_in(&digits, kind)?;
        let mut plain = String::new();
        for character in digits.chars() {
            if Some(character) == decimal_mark {
                plain.push('.');
            } else if !matches!(character, '.' | ',') {
                plain.push(character);
            }
        }
        match plain.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Quantity { number, unit_ms }),
            _ => Err("is not a number"),
        }
    }

    /// Returns `None` if every mark in the number groups thousands.
    fn decimal_mark_in(
        &self,
        digits: &str,
        kind: NumberKind,
    ) -> Result<Option<char>, &'static str> {
        const AMBIGUOUS_COMMA: &str = "has a comma that could be a decimal one or group thousands; \
            save the file without thousands separators, or with decimal points";
        if let Some(mark) = evident_decimal_mark(digits) {
            return Ok(Some(mark));
        }
        // From here on, the number has one mark before three digits, or no mark at all.
        if kind == NumberKind::Count {
            Ok(None)
        } else if let Some(mark) = self.decimal_mark {
            Ok(Some(mark))
        } else if self.has_decimal_comma_elsewhere {
            Ok(Some(','))
        } else if digits.contains(',') {
            Err(AMBIGUOUS_COMMA)
        } else {
            Ok(Some('.'))
        }
    }

    /// Reads a date and time, and returns it in Unix ms. A time without a zone is in UTC.
    pub fn timestamp(&self, cell: &str) -> Result<f64, &'static str> {
        const NOT_A_DATE: &str = "is not a date; write it as 2026-01-31 09:00:00";
        // A date such as `20260131` is a number too, but is not read as one.
        if let Ok(quantity) = self.number(cell, NumberKind::Decimal)
            && quantity.unit_ms.is_none()
            && date_parts(cell).is_none()
        {
            return number_to_unix_ms(quantity.number).ok_or("is neither a date nor a Unix time");
        }
        if let Some(ms) = parse_timestamp(cell) {
            return Ok(ms);
        }
        let (date, time) = split_time(cell);
        let parts = date_parts(date).ok_or(NOT_A_DATE)?;
        let [year, month, day] = self.year_month_day(date, parts)?;
        let year = if year < 100 { year + 2000 } else { year };
        let iso_date = format!("{year:04}-{month:02}-{day:02}");
        if let Some(ms) = parse_timestamp(&format!("{iso_date}T{}", time.replace(' ', ""))) {
            return Ok(ms);
        }
        let time = to_24_hour_clock(time).ok_or(NOT_A_DATE)?;
        parse_timestamp(&format!("{iso_date}T{time}Z")).ok_or(NOT_A_DATE)
    }

    /// Puts the parts of `date` in the order year, month, day.
    fn year_month_day(&self, date: &str, parts: [i16; 3]) -> Result<[i16; 3], &'static str> {
        let [first, second, year] = parts;
        let is_year_first = first > 31;
        if is_year_first {
            return Ok(parts);
        }
        // A date with dots has the day first. So has one with a month's name, after `date_parts`.
        let has_dots_or_name = date.contains(|c: char| c == '.' || c.is_ascii_alphabetic());
        if first > 12 || first == second || has_dots_or_name {
            return Ok([year, second, first]);
        }
        match self.is_day_first {
            Some(true) if second <= 12 => Ok([year, second, first]),
            Some(_) => Ok([year, first, second]),
            None => Err("could have the day or the month first; write it as 2026-01-31"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Locale, NumberKind};

    #[test]
    fn an_ambiguous_number_is_read_as_the_files_others_are_or_refused() {
        let read = |other: &str, cell| {
            let mut locale = Locale::default();
            locale.observe_number(other);
            let quantity = locale.number(cell, NumberKind::Decimal).ok()?;
            Some(quantity.number)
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
    fn one_timestamp_is_read_in_many_formats() {
        let locale = Locale::default();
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
            assert_eq!(locale.timestamp(cell), Ok(1_769_893_200_000.0), "{cell}");
        }
    }

    #[test]
    fn an_ambiguous_date_is_read_as_the_files_others_are_or_refused() {
        let mut locale = Locale::default();
        assert!(
            locale
                .timestamp("01/02/2026")
                .unwrap_err()
                .contains("day or the month")
        );
        locale.observe_timestamp("1/31/2026");
        assert_eq!(
            locale.timestamp("01/02/2026"),
            locale.timestamp("2026-01-02")
        );
    }
}
