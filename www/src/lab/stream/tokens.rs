//! Cuts text roughly as a model's tokenizer would: about three words in four tokens, with the
//! space at a token's start.

use firstink_core::Pace;

/// A longer word is cut.
const MAX_LETTERS: usize = 7;

/// Han, kana and hangul, where each character is a token and a word.
fn is_dense(character: char) -> bool {
    Pace::default().ms_for(character) > Pace::default().ms_for('a')
}

pub fn ends_word(character: char) -> bool {
    character.is_whitespace() || is_dense(character)
}

/// Thai, Lao, Tibetan, Burmese and Khmer, which have no spaces between their words.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

pub fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut start, mut letters, mut previous) = (Vec::new(), 0, 0, ' ');
    for (at, character) in text.char_indices() {
        let is_new_kind =
            character.is_whitespace() || character.is_alphanumeric() != previous.is_alphanumeric();
        if letters > 0
            && (is_new_kind || letters >= MAX_LETTERS || is_dense(character) || is_dense(previous))
        {
            tokens.push(&text[start..at]);
            (start, letters) = (at, 0);
        }
        letters += usize::from(!character.is_whitespace());
        previous = character;
    }
    tokens.extend(Some(&text[start..]).filter(|rest| !rest.is_empty()));
    tokens
}

/// The text without the white space around it, said again in a new paragraph as often as needed.
pub fn repeatable(text: &str) -> String {
    format!(
        "{}\n\n",
        if text.trim().is_empty() {
            "…"
        } else {
            text.trim()
        }
    )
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
