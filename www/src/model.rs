//! Asks a model through the demo's server.

use firstink_core::{Channel, Ending, Field, Millis, Options, Outcome, Timeline};
use serde_json::{Value, json};
use web_sys::AbortSignal;

use crate::http;

/// Passes a request on to the model of `firstink demo --upstream`.
pub const RELAY: &str = "demo/model/chat/completions";

/// The demo's built-in source.
pub const SIMULATION: &str = "demo/simulated/chat/completions";

/// Calls `take` with the reasoning and the answer text of each read that has any. The error is a
/// sentence for the person who asked.
pub async fn ask(
    url: &str,
    messages: &[Value],
    signal: &AbortSignal,
    take: impl Fn(&str, &str),
) -> Result<(), String> {
    let response = http::post_json(url, &json!({ "messages": messages }), signal)
        .await
        .map_err(|_| "The demo's server did not answer. Is it still running?")?;
    if !response.ok() {
        let reply: Value = http::text(&response)
            .await
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default();
        let cause = reply["error"]["message"]
            .as_str()
            .unwrap_or("the request failed");
        return Err(format!("HTTP {}: {cause}", response.status()));
    }
    // The core serves as the parser here. Its times are not used.
    let mut parser = Timeline::new(Options::default());
    let pass_on = |parser: &Timeline| match [Channel::Reasoning, Channel::Content]
        .map(|channel| parser.latest(channel))
    {
        ["", ""] => {}
        [reasoning, answer] => take(reasoning, answer),
    };
    let reading = http::read_body(&response, |bytes| {
        parser.chunk(Millis(0.0), bytes);
        pass_on(&parser);
    });
    let ending = if reading.await.is_ok() {
        Ending::Closed
    } else {
        Ending::Failed
    };
    parser.close();
    pass_on(&parser);
    let record = parser.finish(Millis(0.0), ending);
    match record.outcome() {
        Some(Outcome::Completed) if record.text(Field::Dialect).is_some() => Ok(()),
        Some(Outcome::Completed) => {
            Err("The upstream did not answer with a model's stream. Check its URL.".into())
        }
        Some(Outcome::Error) => Err(format!(
            "The model reported an error ({}).",
            record.text(Field::ErrorType).unwrap_or_default()
        )),
        _ => Err("The stream broke off.".into()),
    }
}
