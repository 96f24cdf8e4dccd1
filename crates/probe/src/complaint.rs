//! Says why a request failed, for a person.

use firstink_core::{Field, Outcome};
use firstink_formats::provider_message;

use crate::call::{Call, Work};
use crate::exchange::Answer;
use crate::redact::Secrets;

const MAX_CHARS: usize = 300;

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
        _ => return provider_message(body),
    };
    Some(cause.into())
}
