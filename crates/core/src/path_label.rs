//! Turns a URL's path into a label that holds nobody's text or name. Each segment that could be
//! either becomes `:id`.

/// Words that say what a page or a route is for. They are kept wherever they stand.
const COMMON_WORDS: &str = "account admin agent ai answer anthropic api app ask assistant backend \
    bot c call channel chat code command completion content conversation converse copilot create \
    dashboard data demo deployment doc edit editor embed en event feed file generate gradio graphql \
    group help home html inbox index invoke io job join live llm me message model new note openai \
    org page people playground predict profile project prompt proxy q query question queue realtime \
    reply response room rpc run s search send session setting share shop socket sse stcore stream \
    support tag task team tenant thread ticket topic u user widget with workspace ws";

/// In an API's path, the segment after one of these is somebody's name or text. So is the segment
/// after any plural, such as `users`.
const BEFORE_A_NAME: &str = "account ask author by c channel customer find group member name org \
    p people person profile project q query question room s search t tag team tenant topic u user \
    workspace";

const MAX_WORD_BYTES: usize = 20;

/// The label of a request's path. It keeps common words, versions, the model of a well-known model
/// path, and any other single plain word that does not stand where names stand.
///
/// ```
/// use firstink_core::route_label;
///
/// assert_eq!(route_label("/api/users/jane/v1/summarise?key=k"), "/api/users/:id/v1/summarise");
/// ```
pub fn route_label(path: &str) -> String {
    label(path, &|previous, segment| {
        is_model_name(previous, segment, path)
            || (is_plain_word(segment) && !introduces_a_name(previous))
    })
}

/// The label of a page's path. It keeps only common words and versions, since any other word may be
/// a name or a search term.
///
/// ```
/// use firstink_core::page_label;
///
/// assert_eq!(page_label("/jane/chat/rash"), "/:id/chat/:id");
/// ```
pub fn page_label(path: &str) -> String {
    label(path, &|_, _| false)
}

/// `is_also_kept` gets a segment's predecessor and the segment.
fn label(path: &str, is_also_kept: &dyn Fn(&[u8], &[u8]) -> bool) -> String {
    let mut parts = path.as_bytes().split(|byte| b"?#;".contains(byte));
    let path = parts.next().unwrap_or_default();
    let mut label = String::new();
    let mut previous: &[u8] = &[];
    for (index, segment) in path.split(|&byte| byte == b'/').enumerate() {
        if index > 0 {
            label.push('/');
        }
        if is_common(segment) || is_also_kept(previous, segment) {
            label.push_str(str::from_utf8(segment).unwrap_or_default());
        } else {
            label.push_str(":id");
        }
        previous = segment;
    }
    label
}

/// True for a segment such as `chats`, `v1beta` or `socket.io`.
fn is_common(segment: &[u8]) -> bool {
    segment.split(|byte| b"-_.".contains(byte)).all(|word| {
        let singular = word.strip_suffix(b"s").unwrap_or(word);
        word.is_empty()
            || is_version(word)
            || is_listed(word, COMMON_WORDS)
            || is_listed(singular, COMMON_WORDS)
    })
}

fn is_version(word: &[u8]) -> bool {
    match word {
        [b'v', b'0'..=b'9', stage @ ..] => matches!(stage, b"" | b"alpha" | b"beta" | b"beta1"),
        _ => false,
    }
}

fn is_plain_word(segment: &[u8]) -> bool {
    // A word of the letters a to f alone could be a hexadecimal id.
    let is_hexadecimal = segment.len() >= 6 && segment.iter().all(u8::is_ascii_hexdigit);
    segment.len() <= MAX_WORD_BYTES && segment.iter().all(u8::is_ascii_lowercase) && !is_hexadecimal
}

fn introduces_a_name(segment: &[u8]) -> bool {
    segment.ends_with(b"s") || is_listed(segment, BEFORE_A_NAME)
}

/// Gemini and Bedrock have the model's name in the path.
fn is_model_name(previous: &[u8], segment: &[u8], path: &str) -> bool {
    match previous {
        b"models" => segment.ends_with(b"enerateContent"),
        b"model" => path.ends_with("-stream") && !segment.starts_with(b"arn"),
        _ => false,
    }
}

fn is_listed(word: &[u8], list: &str) -> bool {
    list.as_bytes()
        .split(|&byte| byte == b' ')
        .any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::{page_label, route_label};

    #[test]
    fn nobodys_text_or_name_is_kept() {
        for (path, label) in [
            ("/search/is-my-rash-contagious", "/search/:id"),
            ("/search/rash", "/search/:id"),
            ("/u/jane.doe", "/u/:id"),
            ("/u/jane/chat", "/u/:id/chat"),
            ("/api/patients/jane/ask", "/api/patients/:id/ask"),
            ("/api/Jane", "/api/:id"),
            ("/api/jane_doe", "/api/:id"),
            ("/api/@jane", "/api/:id"),
            ("/api/how%20do%20I", "/api/:id"),
            ("/api/皮疹", "/api/:id"),
            ("/chats/1001/stream?q=rash", "/chats/:id/stream"),
            ("/api/deadbeef", "/api/:id"),
            ("/models/jane-doe/chat", "/models/:id/chat"),
        ] {
            assert_eq!(route_label(path), label);
            assert!(!page_label(path).contains("jane") && !page_label(path).contains("rash"));
        }
    }

    #[test]
    fn the_paths_of_apis_are_kept() {
        for path in [
            "",
            "/",
            "/v1/chat/completions",
            "/api/summarise",
            "/v1beta/models/gemini-2.5-flash:streamGenerateContent",
            "/model/amazon.nova-pro-v1:0/converse-stream",
            "/gradio_api/queue/data",
            "/ws/socket.io/",
        ] {
            assert_eq!(route_label(path), path);
        }
    }

    #[test]
    fn a_page_keeps_only_common_words() {
        assert_eq!(page_label("/support/chats/42"), "/support/chats/:id");
        assert_eq!(page_label("/janedoe"), "/:id");
    }
}
