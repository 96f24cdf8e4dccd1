//! The values of an answer that is JSON. An app draws those as cards or fields, and never shows the
//! answer's own text.

/// How many values wait to be seen, and how many bytes of each are kept.
const MAX_VALUES: usize = 256;
const MAX_VALUE_BYTES: usize = 48;

/// A shorter value counts only where it is all that a node holds.
const MIN_BYTES_AMONG_OTHERS: usize = 3;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    BeforeJson,
    InFence,
    NotJson,
    BetweenValues,
    InNumber,
    InString,
    AfterBackslash,
    /// The next mark tells whether the string was a value or a member's name.
    AfterString,
}

#[derive(Default)]
pub struct JsonValues {
    state: State,
    current: String,
    unseen: Vec<String>,
}

impl JsonValues {
    #[inline]
    pub fn push(&mut self, text: &str) {
        if self.state != State::NotJson {
            text.chars().for_each(|character| self.push_char(character));
        }
    }

    pub fn is_json(&self) -> bool {
        !matches!(
            self.state,
            State::BeforeJson | State::InFence | State::NotJson
        )
    }

    /// Whether a text on the page shows a value for the first time, or the value that is arriving.
    pub fn take_shown_in(&mut self, text: &str) -> bool {
        let text = text.trim_ascii();
        let count = self.unseen.len();
        self.unseen.retain(|value| !shows(text, value));
        let is_arriving = text.len() >= MIN_BYTES_AMONG_OTHERS && self.current.starts_with(text);
        self.unseen.len() < count || is_arriving || shows(text, &self.current)
    }

    fn push_char(&mut self, character: char) {
        use State::*;
        self.state = match (self.state, character) {
            (BeforeJson, '{' | '[') => BetweenValues,
            (BeforeJson, '`') => InFence,
            (BeforeJson | AfterString, ' ' | '\n' | '\r' | '\t') => self.state,
            (BeforeJson | NotJson, _) => NotJson,
            (InFence, '\n') => BeforeJson,
            (InFence, _) => InFence,
            (InString, '"') => AfterString,
            (InString, '\\') => AfterBackslash,
            (InString | AfterBackslash, _) => self.keep(character, InString),
            (BetweenValues, '"') => InString,
            (BetweenValues | InNumber, '0'..='9') | (InNumber, '.') => {
                self.keep(character, InNumber)
            }
            (BetweenValues, _) => BetweenValues,
            (AfterString | InNumber, _) => {
                let value = std::mem::take(&mut self.current);
                if character != ':' && self.unseen.len() < MAX_VALUES {
                    self.unseen.push(value);
                }
                BetweenValues
            }
        };
    }

    fn keep(&mut self, character: char, state: State) -> State {
        if self.current.len() < MAX_VALUE_BYTES {
            self.current.push(character);
        }
        state
    }
}

fn shows(text: &str, value: &str) -> bool {
    let is_word = |word: &str| word.trim_matches(|it: char| !it.is_ascii_alphanumeric()) == value;
    match value.len() {
        0 => false,
        1 => text == value,
        2 => text == value || text.split(' ').any(is_word),
        length => (text.as_bytes().windows(length)).any(|part| part == value.as_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::JsonValues;

    fn values_of(answer: &str) -> JsonValues {
        let mut values = JsonValues::default();
        values.push(answer);
        values
    }

    #[test]
    fn a_card_shows_values_once_however_short_they_are() {
        let mut values = values_of(r#"{"items": [{"city": "Oslo", "code": "NO", "stars": 4}]}"#);
        for card in ["Oslo, Norway", "Country: NO", "4"] {
            assert!(values.take_shown_in(card), "{card}");
            assert!(!values.take_shown_in(card), "{card}");
        }
    }

    #[test]
    fn names_of_members_and_parts_of_words_are_no_values() {
        let mut values = values_of("```json\n{\"city\": \"Oslo\", \"code\": \"NO\", \"n\": 4,");
        for label in ["city", "NOTES", "4 results"] {
            assert!(!values.take_shown_in(label), "{label}");
        }
        assert!(values.take_shown_in("Oslo"));
    }

    #[test]
    fn a_value_is_seen_while_it_arrives_and_prose_has_none() {
        assert!(values_of(r#"{"summary": "The tides tur"#).take_shown_in("The tides"));
        assert!(!values_of(r#"Say "hello", {"a": "hello"}"#).take_shown_in("hello"));
    }
}
