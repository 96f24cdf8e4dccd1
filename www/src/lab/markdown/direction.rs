//! Which way a text runs. Its first letter would mislead, since a Hebrew sentence may well begin with a product's name.

/// A shorter text, such as a heading that is one product's name, runs as its surroundings do.
const MIN_LETTERS: usize = 24;

/// The value for a `dir` attribute.
pub fn direction(text: &str) -> Option<&'static str> {
    let mut all = 0;
    let mut from_the_right = 0;
    for letter in text.chars().filter(|character| character.is_alphabetic()) {
        all += 1;
        if runs_from_the_right(letter) {
            from_the_right += 1;
        }
    }
    // A third of the letters is enough, because such texts often hold Latin names and code.
    if from_the_right > 0 && from_the_right * 3 >= all {
        return Some("rtl");
    }
    (all >= MIN_LETTERS).then_some("ltr")
}

/// True for Hebrew, Arabic and the scripts between them, with their presentation forms.
fn runs_from_the_right(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

#[cfg(test)]
mod tests {
    use super::direction;

    #[test]
    fn most_of_the_letters_decide_and_not_the_first() {
        assert_eq!(direction("React היא ספרייה לבניית ממשקים"), Some("rtl"));
        assert_eq!(direction("مرحبا"), Some("rtl"));
        assert_eq!(
            direction("שלום is how people greet each other"),
            Some("ltr")
        );
        assert_eq!(direction("React 19"), None);
    }
}
