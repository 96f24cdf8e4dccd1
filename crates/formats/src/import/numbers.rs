//! Takes apart a number as a spreadsheet writes it, such as `1 234,5 ms`.

/// Milliseconds in each unit of time.
const UNITS: [(&str, f64); 6] = [
    ("ms", 1.0),
    ("us", 1e-3),
    ("µs", 1e-3),
    ("ns", 1e-6),
    ("sec", 1e3),
    ("s", 1e3),
];

/// The milliseconds in the unit of this name.
pub fn unit_ms(name: &str) -> Option<f64> {
    let (_, ms) = UNITS
        .iter()
        .find(|(unit, _)| unit.eq_ignore_ascii_case(name))?;
    Some(*ms)
}

/// How far the full-width forms of East Asian text lie from their ASCII characters.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

/// Splits a cell into its number and the milliseconds in its unit, if it names one. The number comes
/// back without the spaces and apostrophes that group its digits.
pub fn split_unit(cell: &str) -> (String, Option<f64>) {
    let text: String = cell
        .chars()
        .map(to_ascii_form)
        .filter(|&character| !character.is_whitespace() && !matches!(character, '\'' | '’'))
        .collect();
    for (unit, ms) in UNITS {
        if let Some(number) = text.strip_suffix(unit) {
            return (number.to_owned(), Some(ms));
        }
    }
    (text, None)
}

/// Turns a full-width character, or a typographic minus, into its ASCII form.
fn to_ascii_form(character: char) -> char {
    match character {
        '！'..='～' => {
            char::from_u32(u32::from(character) - FULL_WIDTH_OFFSET).unwrap_or(character)
        }
        '−' => '-',
        _ => character,
    }
}

/// The decimal mark that a number shows beyond doubt. `1,234` shows none.
pub fn evident_decimal_mark(digits: &str) -> Option<char> {
    let (whole, decimals) = digits.trim_start_matches('-').rsplit_once(['.', ','])?;
    let last_mark = digits
        .chars()
        .rfind(|character| matches!(character, '.' | ','))?;
    // A mark that is repeated groups thousands, so the decimal mark is the other one.
    if whole.contains(last_mark) {
        return Some(if last_mark == '.' { ',' } else { '.' });
    }
    let could_group_thousands =
        decimals.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    if could_group_thousands || !decimals.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    Some(last_mark)
}
