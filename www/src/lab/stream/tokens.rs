//! Cuts text roughly as a model's tokenizer would: about three words in four tokens, with the
//! space at a token's start.

use firstink_core::Pace;

/// A longer word is cut.
const MAX_LETTERS: usize = 7;

/// True for Han, kana and hangul, where each character is a token and a word.
fn is_dense(character: char) -> bool {
    Pace::default().ms_for(character) > Pace::default().ms_for('a')
}

pub fn ends_word(character: char) -> bool {
    character.is_whitespace() || is_dense(character)
}

/// True for Thai, Lao, Tibetan, Burmese and Khmer, which have no spaces between their words.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

pub fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut letters = 0;
    let mut previous = ' ';
    for (at, character) in text.char_indices() {
        let is_new_kind =
            character.is_whitespace() || character.is_alphanumeric() != previous.is_alphanumeric();
        let is_boundary =
            is_new_kind || letters >= MAX_LETTERS || is_dense(character) || is_dense(previous);
        if letters > 0 && is_boundary {
            tokens.push(&text[start..at]);
            start = at;
            letters = 0;
        }
        if !character.is_whitespace() {
            letters += 1;
        }
        previous = character;
    }
    if start < text.len() {
        tokens.push(&text[start..]);
    }
    tokens
}

/// Trims a text and ends it with a blank line, so that each repetition starts a new paragraph.
pub fn repeatable(text: &str) -> String {
    match text.trim() {
        "" => "…\n\n".into(),
        text => format!("{text}\n\n"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_marks_and_dense_characters_are_tokens() {
        assert_eq!(
            super::tokens("A sourdough,\n\n**b** 绿茶"),
            ["A", " sourdou", "gh", ",", "\n\n**", "b", "**", " 绿", "茶"]
        );
    }
}
