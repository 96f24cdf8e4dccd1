//! Says why a request failed, for a person.

use firstink_core::{Field, Outcome};
use firstink_formats::provider_message;

use crate::call::{Call, Work};
use crate::exchange::Answer;
use crate::redact::Secrets;

const MAX_CHARS: usize = 300;

/// Returns `None` if nothing failed. The message holds no key and no text of a log.
pub fn error_message(call: &Call, answer: &Answer, secrets: &Secrets) -> Option<String> {
    let message = describe_failure(call, answer)?;
    // A terminal would take a control character as a command.
    let message = secrets.redact(&message).replace(char::is_control, " ");
    Some(message.chars().take(MAX_CHARS).collect())
}

fn describe_failure(call: &Call, answer: &Answer) -> Option<String> {
    let record = &answer.record;
    let outcome = record.outcome()?;
    if matches!(outcome, Outcome::Completed | Outcome::Aborted) {
        return None;
    }
    let kind = record.text(Field::ErrorType).unwrap_or_default();
    let message = if let Some(status @ 300.0..) = record.number(Field::Status) {
        match explain_status(call, status, &answer.text) {
            Some(cause) => format!("HTTP {status}: {cause}"),
            None => format!("HTTP {status}"),
        }
    } else if let Some(cause) = &answer.cause {
        format!("{kind}: {cause}")
    } else if outcome == Outcome::Truncated {
        "the stream broke off".into()
    } else if kind == "not_a_stream" {
        "the answer is no model's stream; check --base-url and --api".into()
    } else {
        format!("an error inside the stream ({kind})")
    };
    Some(message)
}

fn explain_status(call: &Call, status: f64, body: &[u8]) -> Option<String> {
    let has_key = call.target.endpoint.key().is_some();
    let is_replay = matches!(call.work, Work::Replay { .. });
    let cause = match status {
        // The provider's message is not shown, because some quote a part of the key that they refuse.
        401.0 | 403.0 if has_key => "the key was refused",
        401.0 | 403.0 => "no key is set; see --key-env",
        ..400.0 => "a redirect, which is not followed; check --base-url",
        _ if is_replay => "its message is kept back, as it may quote the log",
        _ => return provider_message(body),
    };
    Some(cause.into())
}
