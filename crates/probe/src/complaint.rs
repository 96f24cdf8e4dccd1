//! Says why a request failed, for a person.

use firstink_core::{Field, Outcome};
use serde_json::Value as Json;

use crate::call::{Call, Work};
use crate::exchange::Answer;
use crate::redact::Secrets;

const MAX_CHARS: usize = 300;

/// Where providers put the message of a refusal.
const MESSAGE_PATHS: [&str; 4] = ["/error/message", "/error", "/message", "/detail"];

/// `None` if nothing failed. It holds no key and nothing of a log's text.
pub fn complaint(call: &Call, answer: &Answer, secrets: &Secrets) -> Option<String> {
    let record = &answer.record;
    let kind = record.text(Field::ErrorType).unwrap_or_default();
    let complaint = match (
        record.outcome()?,
        record.number(Field::Status),
        &answer.cause,
    ) {
        (Outcome::Completed | Outcome::Aborted, ..) => return None,
        (_, Some(status @ 300.0..), _) => match explain_status(call, status, &answer.text) {
            Some(cause) => format!("HTTP {status}: {cause}"),
            None => format!("HTTP {status}"),
        },
        (_, _, Some(cause)) => format!("{kind}: {cause}"),
        (Outcome::Truncated, ..) => "the stream broke off".into(),
        _ if kind == "not_a_stream" => {
            "the answer is no model's stream; check --base-url and --api".into()
        }
        _ => format!("an error inside the stream ({kind})"),
    };
    // A control character would steer the terminal.
    let complaint = secrets.cleared(&complaint).replace(char::is_control, " ");
    Some(complaint.chars().take(MAX_CHARS).collect())
}

fn explain_status(call: &Call, status: f64, body: &[u8]) -> Option<String> {
    let has_key = call.target.endpoint.key().is_some();
    let is_replay = matches!(call.work, Work::Replay { .. });
    let cause = match status {
        // Some quote a part of the key that they refuse.
        401.0 | 403.0 if has_key => "the key was refused",
        401.0 | 403.0 => "no key is set; see --key-env",
        ..400.0 => "a redirect, which is not followed; check --base-url",
        _ if is_replay => "its message is kept back, as it may quote the log",
        _ => return message_in(body),
    };
    Some(cause.into())
}

fn message_in(body: &[u8]) -> Option<String> {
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
