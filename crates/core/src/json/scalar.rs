//! Decodes JSON strings and numbers.

use std::ops::Range;

/// Appends the text of a JSON string, given without its quotes.
pub(super) fn unescape(mut source: &[u8], text: &mut String) {
    while !source.is_empty() {
        let plain = source
            .iter()
            .position(|&byte| byte == b'\\')
            .unwrap_or(source.len());
        let (run, rest) = source.split_at(plain);
        let incomplete_character = append_utf8(run, text);
        if !incomplete_character.is_empty() {
            text.push(char::REPLACEMENT_CHARACTER);
        }
        let [_backslash, escape, rest @ ..] = rest else {
            return;
        };
        source = rest;
        let character = match escape {
            b'n' => '\n',
            b't' => '\t',
            b'r' => '\r',
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'u' => match unicode_escape(&mut source) {
                Some(character) => character,
                None => continue,
            },
            &other => other.into(),
        };
        text.push(character);
    }
}

/// Appends UTF-8, with U+FFFD for invalid bytes. If the bytes stop in the middle of a character,
/// that incomplete character is returned instead of appended.
pub(crate) fn append_utf8<'a>(mut bytes: &'a [u8], text: &mut String) -> &'a [u8] {
    loop {
        let error = match str::from_utf8(bytes) {
            Ok(valid) => {
                text.push_str(valid);
                return &[];
            }
            Err(error) => error,
        };
        let (valid, rest) = bytes
            .split_at_checked(error.valid_up_to())
            .unwrap_or_default();
        text.push_str(str::from_utf8(valid).unwrap_or_default());
        let Some(invalid) = error.error_len() else {
            return rest;
        };
        text.push(char::REPLACEMENT_CHARACTER);
        bytes = rest.get(invalid..).unwrap_or_default();
    }
}

const HIGH_SURROGATES: Range<u32> = 0xd800..0xdc00;
const LOW_SURROGATES: Range<u32> = 0xdc00..0xe000;

/// Reads the digits after `\u`, and the second half of a surrogate pair. If a pair is split between
/// two events, its first half gives one character and its second none, so the count stays right.
fn unicode_escape(source: &mut &[u8]) -> Option<char> {
    let mut code = take_hex_code(source)?;
    if LOW_SURROGATES.contains(&code) {
        return None;
    }
    if HIGH_SURROGATES.contains(&code)
        && let Some(mut rest) = source.strip_prefix(b"\\u")
        && let Some(low @ 0xdc00..0xe000) = take_hex_code(&mut rest)
    {
        code = 0x10000 + ((code - HIGH_SURROGATES.start) << 10) + (low - LOW_SURROGATES.start);
        *source = rest;
    }
    Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
}

/// Takes four hex digits off the start of `source`.
fn take_hex_code(source: &mut &[u8]) -> Option<u32> {
    let (digits, rest) = source.split_first_chunk::<4>()?;
    let mut code = 0;
    for &digit in digits {
        code = code * 16 + char::from(digit).to_digit(16)?;
    }
    *source = rest;
    Some(code)
}

/// Ten to this power is already infinite in an `f64`, so a larger exponent changes nothing.
const MAX_EXPONENT: f64 = 400.0;

/// Reads a decimal number: exactly up to 15 digits, else to within rounding. `str::parse` would add
/// 10 KB of tables to the kit.
pub(crate) fn parse_number(source: &[u8]) -> Option<f64> {
    let mut parts = source.split(|&byte| matches!(byte, b'e' | b'E'));
    let mantissa = parse_decimal(parts.next()?)?;
    let written_exponent = match parts.next() {
        Some(exponent) => parse_decimal(exponent)?.digits,
        None => 0.0,
    };
    let exponent = written_exponent - f64::from(mantissa.decimal_places);
    let mut scale = 1.0;
    for _ in 0..exponent.abs().min(MAX_EXPONENT) as u32 {
        scale *= 10.0;
    }
    if exponent < 0.0 {
        Some(mantissa.digits / scale)
    } else {
        Some(mantissa.digits * scale)
    }
}

/// A number without an exponent. `-1.25` has the digits -125 and two decimal places.
struct Decimal {
    digits: f64,
    decimal_places: u32,
}

fn parse_decimal(source: &[u8]) -> Option<Decimal> {
    let (sign, unsigned) = match source {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] | rest => (1.0, rest),
    };
    let mut digits = 0.0;
    let mut decimal_places = 0;
    let mut has_digit = false;
    let mut has_point = false;
    for &byte in unsigned {
        match byte {
            b'0'..=b'9' => {
                digits = digits * 10.0 + f64::from(byte - b'0');
                has_digit = true;
                if has_point {
                    decimal_places += 1;
                }
            }
            b'.' if !has_point => has_point = true,
            _ => return None,
        }
    }
    if !has_digit {
        return None;
    }
    Some(Decimal {
        digits: sign * digits,
        decimal_places,
    })
}
