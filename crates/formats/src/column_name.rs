//! Compares the names of columns and keys without regard to case, spaces and punctuation, so that
//! `First Token (ms)` is the same as `first_token_ms`.

/// The name's letters and digits, in lower case.
pub(crate) fn normalised_name(name: &str) -> String {
    normalised_chars(name).collect()
}

pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    normalised_chars(one).eq(normalised_chars(other))
}

fn normalised_chars(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
}
