//! Finds the message in a model provider's error.

use serde_json::Value as Json;

/// Where providers put the message of a refusal.
const MESSAGE_PATHS: [&str; 4] = ["/error/message", "/error", "/message", "/detail"];

/// `None` if the body is empty, is a web page, or is JSON without a message.
pub fn provider_message(body: &[u8]) -> Option<String> {
    let Ok(json) = serde_json::from_slice::<Json>(body) else {
        let text = String::from_utf8_lossy(body).trim().to_owned();
        return Some(text).filter(|text| !text.is_empty() && !text.starts_with('<'));
    };
    // Gemini wraps its error in a list.
    let json = json.get(0).unwrap_or(&json);
    let found = || MESSAGE_PATHS.iter().filter_map(|path| json.pointer(path));
    let text = found().find_map(Json::as_str).map(str::to_owned);
    // A server that checks a request against a schema answers with a list of its faults.
    text.or_else(|| found().find(|it| !it.is_null()).map(Json::to_string))
}
