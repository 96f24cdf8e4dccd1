//! Finds the message in a model provider's error.

use serde_json::Value as Json;

/// Where providers put the message of a refusal.
const MESSAGE_PATHS: [&str; 4] = ["/error/message", "/error", "/message", "/detail"];

/// Returns `None` if the body is empty, is a web page, or is JSON without a message.
pub fn provider_message(body: &[u8]) -> Option<String> {
    let Ok(json) = serde_json::from_slice::<Json>(body) else {
        let text = String::from_utf8_lossy(body).trim().to_owned();
        if text.is_empty() || text.starts_with('<') {
            return None;
        }
        return Some(text);
    };
    // Gemini wraps its error in a list.
    let json = json.get(0).unwrap_or(&json);
    let mut candidates = MESSAGE_PATHS.iter().filter_map(|path| json.pointer(path));
    if let Some(text) = candidates.clone().find_map(Json::as_str) {
        return Some(text.to_owned());
    }
    // A server that checks a request against a schema answers with a list of errors.
    let details = candidates.find(|value| !value.is_null())?;
    Some(details.to_string())
}
