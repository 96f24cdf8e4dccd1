//! Reduces text to its letters and digits. Markdown, HTML and JSON each change the marks and the
//! white space between those, so only letters can be compared between the wire and the screen.

use crate::text::{ends_a_sentence, survives_rendering};

/// What stands between a letter and the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Break {
    /// Nothing, a space or a comma.
    #[default]
    None,
    Sentence,
    Line,
}

/// One letter or digit on the screen.
#[derive(Clone, Copy)]
pub struct Letter {
    pub character: char,
    /// How many other characters stand between this letter and the one before it.
    pub spacing: u8,
    pub follows: Break,
}

pub fn is_letter(character: char) -> bool {
    !character.is_ascii_punctuation()
        && !ends_a_sentence(character)
        && survives_rendering(character)
}

/// The letters of a text that begins a line.
pub fn letters_of(text: &str) -> Vec<Letter> {
    let mut letters = Vec::new();
    let mut spacing = 0_u8;
    let mut follows = Break::Line;
    for character in text.chars() {
        if is_letter(character) {
            letters.push(Letter {
                character,
                spacing,
                follows,
            });
            spacing = 0;
            follows = Break::None;
            continue;
        }
        spacing = spacing.saturating_add(1);
        if character == '\n' {
            follows = Break::Line;
        } else if ends_a_sentence(character) && follows == Break::None {
            follows = Break::Sentence;
        }
    }
    letters
}
