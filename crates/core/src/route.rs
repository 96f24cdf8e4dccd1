//! Tells which requests go to the same route, whatever ids their paths hold.

/// Replaces each segment that looks like an id with `:id`, and drops any query or fragment.
/// The result may still hold a name, so records take [`route_label`](crate::route_label) instead.
///
/// ```
/// use firstink_core::collapse_ids;
///
/// assert_eq!(collapse_ids("/v1/chats/8f14e45f-ceea/messages?key=k"), "/v1/chats/:id/messages");
/// ```
pub fn collapse_ids(path: &str) -> String {
    let path = path
        .as_bytes()
        .split(|&byte| matches!(byte, b'?' | b'#' | b';'))
        .next()
        .unwrap_or_default();
    let mut route = String::new();
    for (index, segment) in path.split(|&byte| byte == b'/').enumerate() {
        if index > 0 {
            route.push('/');
        }
        route.push_str(if is_id(segment) {
            ":id"
        } else {
            str::from_utf8(segment).unwrap_or_default()
        });
    }
    route
}

fn is_id(segment: &[u8]) -> bool {
    // An e-mail address, or text that somebody typed.
    if segment.iter().any(|byte| b"@%+ ".contains(byte)) {
        return true;
    }
    // Names such as `gemini-2.5-flash` or `v1beta` are made of short words; ids are not.
    let is_number = !segment.is_empty()
        && segment
            .iter()
            .all(|&byte| byte.is_ascii_digit() || byte == b'-');
    is_number
        || segment
            .split(|byte| !byte.is_ascii_alphanumeric())
            .any(is_random)
}

fn is_random(word: &[u8]) -> bool {
    let count = |test: fn(&u8) -> bool| word.iter().filter(|byte| test(byte)).count();
    let digits = count(u8::is_ascii_digit);
    let capitals = count(u8::is_ascii_uppercase);
    match word.len() {
        0..4 => false,
        4..8 => digits >= 4 || (digits >= 2 && count(u8::is_ascii_hexdigit) == word.len()),
        length => {
            digits >= 2 || capitals * 3 >= length || length >= 32 || (length >= 12 && digits > 0)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::collapse_ids;

    #[test]
    fn ids_are_collapsed() {
        for id in [
            "42",
            "2026-12-25",
            "550e8400-e29b-41d4-a716-446655440000",
            "thread_abc123XYZ456",
            "V1StGXR8_Z5jdHi6B-myT",
            "01ARZ3NDEKTSV4RRFFQ69G5FAV",
            "a3f9c2",
            "ada@example.com",
            "how%20do%20I",
        ] {
            assert_eq!(
                collapse_ids(&format!("/c/{id}/stream")),
                "/c/:id/stream",
                "{id}"
            );
        }
    }

    #[test]
    fn names_are_kept() {
        for path in [
            "/",
            "/v1/chat/completions",
            "/v1beta/models/gemini-2.5-flash:streamGenerateContent",
            "/gpt-4o/",
        ] {
            assert_eq!(collapse_ids(path), path);
        }
    }
}
