//! Decodes JSON strings and numbers.

/// Appends the text of a JSON string, given without its quotes.
pub(super) fn unescape(mut source: &[u8], text: &mut String) {
    while !source.is_empty() {
        let plain = source
            .iter()
            .position(|&byte| byte == b'\\')
            .unwrap_or(source.len());
        let (run, rest) = source.split_at(plain);
        if !append_utf8(run, text).is_empty() {
            text.push(char::REPLACEMENT_CHARACTER);
        }
        let [_, escape, rest @ ..] = rest else { return };
        source = rest;
        text.push(match escape {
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
        });
    }
}

/// Appends UTF-8, and returns the end of it if that is a character cut short.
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

/// Reads the digits after `\u`, and the second half of a surrogate pair. Of a pair that is split
/// between two events the first half gives one character and the second none, so the count is right.
fn unicode_escape(source: &mut &[u8]) -> Option<char> {
    let mut code = hex(source)?;
    if (0xdc00..0xe000).contains(&code) {
        return None;
    }
    if (0xd800..0xdc00).contains(&code)
        && let Some(mut rest) = source.strip_prefix(b"\\u")
        && let Some(low @ 0xdc00..0xe000) = hex(&mut rest)
    {
        code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
        *source = rest;
    }
    Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
}

fn hex(source: &mut &[u8]) -> Option<u32> {
    let (digits, rest) = source.split_first_chunk::<4>()?;
    let code = digits.iter().try_fold(0, |code, &digit| {
        Some(code * 16 + char::from(digit).to_digit(16)?)
    })?;
    *source = rest;
    Some(code)
}

/// Reads a decimal number: exactly up to 15 digits, else to within rounding. `str::parse` would add
/// 10 KB of tables to the kit.
pub(crate) fn parse_number(source: &[u8]) -> Option<f64> {
    let mut parts = source.split(|&byte| byte | 0x20 == b'e');
    let (digits, decimals) = decimal(parts.next()?)?;
    let exponent = parts.next().map_or(Some((0.0, 0)), decimal)?.0 - f64::from(decimals);
    let scale = (0..exponent.abs().min(400.0) as u32).fold(1.0, |scale, _| scale * 10.0);
    Some(if exponent < 0.0 {
        digits / scale
    } else {
        digits * scale
    })
}

/// The digits as one signed number, and how many of them follow the point.
fn decimal(source: &[u8]) -> Option<(f64, u32)> {
    let (sign, source) = match source {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] | rest => (1.0, rest),
    };
    let (mut digits, mut decimals) = (None, None);
    for &byte in source {
        match byte {
            b'0'..=b'9' => {
                digits = Some(digits.unwrap_or(0.0) * 10.0 + f64::from(byte - b'0'));
                decimals = decimals.map(|count| count + 1);
            }
            b'.' if decimals.is_none() => decimals = Some(0),
            _ => return None,
        }
    }
    Some((sign * digits?, decimals.unwrap_or(0)))
}
