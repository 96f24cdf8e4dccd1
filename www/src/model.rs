//! Asks a model through the demo's server.

use firstink_core::{Channel, Ending, Field, Millis, Options, Outcome, Record, Timeline};
use firstink_formats::provider_message;
use gloo_net::http::Response;
use serde_json::{Value, json};
use web_sys::AbortSignal;

use crate::http;

/// Passes a request on to the model of `firstink demo --upstream`.
pub const RELAY: &str = "demo/model/chat/completions";

/// The demo's built-in source.
pub const SIMULATION: &str = "demo/simulated/chat/completions";

/// This much of a body's end is kept, because an error's message would be there.
const TAIL_BYTES: usize = 16 << 10;

const MAX_MESSAGE_BYTES: usize = 600;

const HTML_PAGE: &str =
    "The upstream answered with an HTML page, and not as a model does. Check its URL.";

/// Calls `on_text` with the reasoning and the answer text of each read that has any. The error is a
/// sentence for the person who asked.
pub async fn ask(
    url: &str,
    messages: &[Value],
    signal: &AbortSignal,
    on_text: impl Fn(&str, &str),
) -> Result<(), String> {
    let response = http::post_json(url, &json!({ "messages": messages }), Some(signal))
        .await
        .map_err(|_| "The demo's server did not answer. Is it still running?")?;
    let content_type = response.headers().get("content-type");
    if !response.ok() || content_type.is_some_and(|it| it.starts_with("text/html")) {
        return Err(describe_http_error(&response).await);
    }
    // The core serves as the parser here. Its times are not used.
    let mut parser = Timeline::new(Options::default());
    let mut has_answer = false;
    let mut pass_on = |parser: &Timeline| {
        let reasoning = parser.latest(Channel::Reasoning);
        let answer = parser.latest(Channel::Content);
        has_answer |= !answer.trim().is_empty();
        if !reasoning.is_empty() || !answer.is_empty() {
            on_text(reasoning, answer);
        }
    };
    let mut tail = Vec::new();
    let reading = http::read_body(&response, |bytes| {
        parser.chunk(Millis(0.0), bytes);
        pass_on(&parser);
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
        tail.extend_from_slice(bytes);
    });
    let ending = if reading.await.is_ok() {
        Ending::Closed
    } else {
        Ending::Failed
    };
    parser.close();
    pass_on(&parser);
    let record = parser.finish(Millis(0.0), ending);
    if record.outcome() == Some(Outcome::Completed) && has_answer {
        return Ok(());
    }
    Err(describe_stream_error(
        &record,
        &String::from_utf8_lossy(&tail),
    ))
}

async fn describe_http_error(response: &Response) -> String {
    let body = response.text().await.unwrap_or_default();
    let cause = if is_html(&body) {
        HTML_PAGE.into()
    } else if let Some(message) = provider_message(body.as_bytes()) {
        truncated(&message)
    } else {
        "the upstream gave no message".into()
    };
    format!("HTTP {}: {cause}", response.status())
}

/// Finds the provider's message in the latest event that has one, or else in the tail as a whole.
fn message_in(tail: &str) -> Option<String> {
    let events = tail
        .lines()
        .rev()
        .filter_map(|line| line.strip_prefix("data:"));
    events
        .chain([tail])
        .map(str::trim)
        .filter(|text| text.starts_with(['{', '[']) && *text != "[DONE]")
        .find_map(|json| provider_message(json.as_bytes()))
}

/// Says what went wrong with a reply that had the status 200.
fn describe_stream_error(record: &Record, tail: &str) -> String {
    if is_html(tail) {
        return HTML_PAGE.into();
    }
    match (record.outcome(), message_in(tail)) {
        (Some(Outcome::Error), Some(message)) => {
            format!("The model reported an error: {}", truncated(&message))
        }
        (Some(Outcome::Error), None) => {
            let kind = record.text(Field::ErrorType).unwrap_or_default();
            format!("The model reported an error ({kind}).")
        }
        (Some(Outcome::Completed), _)
            if tail.trim().is_empty() || record.text(Field::Dialect).is_some() =>
        {
            "The model's answer was empty.".into()
        }
        (Some(Outcome::Completed), Some(message)) => {
            format!("The upstream said: {}", truncated(&message))
        }
        (Some(Outcome::Completed), None) => {
            "The upstream did not answer with a model's stream. Check its URL.".into()
        }
        _ => "The stream broke off.".into(),
    }
}

fn is_html(body: &str) -> bool {
    body.trim_start().starts_with('<')
}

fn truncated(message: &str) -> String {
    message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].into()
}
