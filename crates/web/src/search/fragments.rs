//! Cuts a message of any format into the runs of text that it holds. Nothing is parsed: JSON, HTML,
//! protobuf and plain text all keep an answer as UTF-8 between quotes, tags or control bytes.

use super::letters::{Letter, is_letter};

/// How many letters at the end of a fragment are kept.
pub const TAIL: usize = 8;

/// A message reports an error if it has one of these, when white space and case are ignored.
const ERROR_SIGNS: [&[u8]; 7] = [
    b"error\":true",
    b"\"error\":{\"",
    b"\"errors\":[{",
    b":\"error\"",
    b"[\"error\"",
    b"event:error",
    b"\"success\":false",
];

/// This also reports an error, unless the string that it opens is empty.
const ERROR_STRING: &[u8] = b"\"error\":\"";

const PINGS: [&[u8]; 5] = [b"ping", b"pong", b"heartbeat", b"keepalive", b"alive"];
const MAX_KEEP_ALIVE_BYTES: usize = 100;
const MAX_KEEP_ALIVE_WORDS: usize = 5;

/// The most characters that an HTML tag, and an entity such as `&amp;`, have after their first.
const MAX_TAG: usize = 400;
const MAX_ENTITY: usize = 7;

/// One run of text, known by its end alone. A delta and a growing snapshot both end in their newest
/// words, so the end tells how far a message has brought the answer.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Fragment {
    /// The last letters, the very last at the end.
    tail: [char; TAIL],
    /// How many letters the whole run has.
    pub length: usize,
}

impl Fragment {
    fn push(&mut self, letter: char) {
        self.tail.copy_within(1.., 0);
        self.tail[TAIL - 1] = letter;
        self.length += 1;
    }

    /// True if these letters end as the fragment does.
    pub fn matches_end_of(&self, letters: &[Letter]) -> bool {
        let compared = self.length.min(TAIL);
        let mut pairs = self
            .tail
            .iter()
            .rev()
            .zip(letters.iter().rev())
            .take(compared);
        letters.len() >= compared && pairs.all(|(own, letter)| *own == letter.character)
    }
}

pub fn fragments_of(message: &[u8]) -> Vec<Fragment> {
    let mut fragments = Vec::new();
    let mut current = Fragment::default();
    let mut before_last_letter = current;
    let text = restore_tags(unescape(message));
    let mut rest = text.as_slice();
    while let [character, after @ ..] = rest {
        let mut skipped = 0;
        match (*character, after) {
            // These are the name of a JSON member and the name of an event's field.
            ('"', [':', ..]) => current = Fragment::default(),
            (':', _) if current.length == 4 && current.tail.ends_with(&['d', 'a', 't', 'a']) => {
                current = Fragment::default();
            }
            // This is the numeral of a list, which the page draws and does not hold as text.
            ('.', [' ', ..]) if current.length <= 2 && current.tail[TAIL - 1].is_ascii_digit() => {
                fragments.push(std::mem::take(&mut current));
            }
            ('<', ['/' | 'a'..='z', ..]) => {
                skipped = length_through(after, '>', MAX_TAG);
                fragments.push(std::mem::take(&mut current));
            }
            ('&', _) => skipped = length_through(after, ';', MAX_ENTITY),
            // A patch may begin in the middle of a tag, so a lone `>` ends a run too.
            ('"' | '>' | '\n' | '\r', _) | (']', ['(', ..]) => {
                fragments.push(std::mem::take(&mut current))
            }
            ('\0'..='\u{8}' | '\u{b}'..='\u{1f}' | char::REPLACEMENT_CHARACTER, _) => {
                // In a binary format, the byte after a string may happen to be a letter.
                if current.length > TAIL {
                    fragments.push(before_last_letter);
                }
                fragments.push(std::mem::take(&mut current));
            }
            _ if is_letter(*character) => {
                before_last_letter = current;
                current.push(*character);
            }
            _ => {}
        }
        rest = after.get(skipped..).unwrap_or_default();
    }
    fragments.push(current);
    fragments.retain(|fragment| fragment.length > 0);
    fragments
}

/// Whether a message has one of the shapes in which servers report an error.
pub fn reports_an_error(message: &[u8]) -> bool {
    let printed = message.iter().filter(|byte| !byte.is_ascii_whitespace());
    let text: Vec<_> = printed.map(u8::to_ascii_lowercase).collect();
    let mut rest = text.as_slice();
    while let [_, after @ ..] = rest {
        let has_message =
            rest.starts_with(ERROR_STRING) && rest.get(ERROR_STRING.len()) != Some(&b'"');
        if has_message || ERROR_SIGNS.iter().any(|sign| rest.starts_with(sign)) {
            return true;
        }
        rest = after;
    }
    false
}

/// Whether a message only keeps its connection alive: a ping of Socket.IO, which is a number, a comment
/// in an event stream, or a few words that call themselves a ping.
pub fn is_keep_alive(message: &[u8]) -> bool {
    if message.len() > MAX_KEEP_ALIVE_BYTES {
        return false;
    }
    let parts = message.split(|byte| !byte.is_ascii_alphabetic());
    let mut words = parts.filter(|word| !word.is_empty());
    let is_ping = |word: &[u8]| PINGS.iter().any(|ping| word.eq_ignore_ascii_case(ping));
    let is_comment = message.starts_with(b":") && !message.trim_ascii_end().contains(&b'\n');
    is_comment
        || message.iter().all(u8::is_ascii_digit)
        || (words.clone().count() <= MAX_KEEP_ALIVE_WORDS && words.any(is_ping))
}

/// Counts the characters up to and including `end`. Returns zero unless `end` is among the first
/// `most`.
fn length_through(text: &[char], end: char, most: usize) -> usize {
    let index = text
        .iter()
        .take(most)
        .position(|&character| character == end);
    index.map_or(0, |index| index + 1)
}

/// Decodes UTF-8 and JSON's escapes, also those of JSON that lies in a JSON string.
fn unescape(message: &[u8]) -> Vec<char> {
    let mut text = Vec::with_capacity(message.len());
    let decoded = String::from_utf8_lossy(message);
    let mut characters = decoded.chars();
    let mut is_escaped = false;
    while let Some(character) = characters.next() {
        match character {
            '\\' => {}
            'n' | 'r' if is_escaped => text.push('\n'),
            't' if is_escaped => text.push(' '),
            'u' if is_escaped => {
                let digits = characters
                    .by_ref()
                    .take(4)
                    .filter_map(|digit| digit.to_digit(16));
                let code = digits.fold(0, |code, digit| code * 16 + digit);
                text.extend(char::from_u32(code));
            }
            _ => text.push(character),
        }
        is_escaped = character == '\\';
    }
    text
}

/// Turns `&lt;` and `&gt;` back into brackets in a message whose only tags are escaped ones. Some
/// servers escape their HTML once more, as if it were text.
fn restore_tags(text: Vec<char>) -> Vec<char> {
    let has = |sign: &[char]| text.windows(sign.len()).any(|window| window == sign);
    if !has(&['&', 'l', 't', ';', '/']) || has(&['<', '/']) {
        return text;
    }
    let mut restored = Vec::with_capacity(text.len());
    for &character in &text {
        restored.push(character);
        if let [.., '&', name @ ('l' | 'g'), 't', ';'] = restored[..] {
            restored.truncate(restored.len() - "&lt;".len());
            restored.push(if name == 'l' { '<' } else { '>' });
        }
    }
    restored
}
