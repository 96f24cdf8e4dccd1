//! Reads the value of a flag that may name a channel or an arm, as in `--api relay=chat`.

/// Splits `NAME=VALUE`. If the text before the first `=` is not a plain name, the whole text is the value.
pub fn split_name(text: &str) -> (Option<&str>, &str) {
    match text.split_once('=') {
        Some((name, value)) if is_plain_name(name) => (Some(name), value),
        _ => (None, text),
    }
}

fn is_plain_name(name: &str) -> bool {
    let is_allowed = |character: char| character.is_alphanumeric() || "-_.".contains(character);
    !name.is_empty() && name.chars().all(is_allowed)
}
