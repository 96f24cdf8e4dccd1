//! Characters that a terminal would obey, or that would reorder the text around them.

use std::borrow::Cow;

/// Whether a character is a control, of a terminal or of the direction of text.
pub fn is_control(character: char) -> bool {
    let is_bidirectional = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    character.is_control() || is_bidirectional
}

/// Escapes each control character as JSON does, such as `\u001b`, so a JSON text keeps its meaning.
/// Tabs and line breaks are left alone.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    let is_escaped =
        |character: char| is_control(character) && !matches!(character, '\t' | '\n' | '\r');
    if !text.contains(is_escaped) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_escaped(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}
