//! Streams a scenario.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use firstink_net::Outbox;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use crate::account::Account;
use crate::scenario::Scenario;
use crate::{error, text};

pub async fn stream(
    State(outbox): State<Outbox>,
    scenario: Result<Query<Scenario>, QueryRejection>,
) -> Response {
    let start = Instant::now();
    let scenario = scenario
        .map_err(|rejection| rejection.body_text())
        .and_then(|query| query.check().map(|()| query.0));
    let scenario = match scenario {
        Ok(scenario) => scenario,
        Err(message) => return error(StatusCode::BAD_REQUEST, "invalid_scenario", &message),
    };
    let mut account = Account::open(outbox, scenario);
    let on_time =
        stream::iter(writes(&scenario, &account.id)).then(move |(due_ms, bytes)| async move {
            sleep_until(start + Duration::from_secs_f64(due_ms / 1000.0)).await;
            (due_ms, bytes)
        });
    let body = on_time.map(move |(due_ms, bytes)| {
        account.sent(due_ms);
        Ok::<_, Infallible>(bytes)
    });
    (
        [
            (header::CONTENT_TYPE, "text/event-stream"),
            (header::CACHE_CONTROL, "no-store"),
        ],
        Body::from_stream(body),
    )
        .into_response()
}

/// What is written, and when. Events that are due together share a write.
fn writes(scenario: &Scenario, id: &str) -> Vec<(f64, String)> {
    let event = |delta, usage| event(id, delta, usage);
    let reasoning = text::tokens(text::REASONING, scenario.reasoning_tokens)
        .map(|text| json!({"reasoning_content": text}));
    let answer =
        text::tokens(text::ANSWER, scenario.answer_tokens).map(|text| json!({"content": text}));
    let usage = json!({
        "prompt_tokens": (scenario.input_tokens > 0).then_some(scenario.input_tokens),
        "prompt_tokens_details": {"cached_tokens": (scenario.input_tokens > 0).then_some(scenario.cached_tokens)},
        "completion_tokens": scenario.tokens(),
        "completion_tokens_details": {"reasoning_tokens": scenario.reasoning_tokens},
    });
    let mut writes = vec![(0.0, event(json!({"role": "assistant"}), None))];
    let mut write = |due_ms: f64, event: String| match writes.last_mut() {
        Some((last_ms, bytes)) if *last_ms == due_ms => bytes.push_str(&event),
        _ => writes.push((due_ms, event)),
    };
    for (token, delta) in (0..).zip(reasoning.chain(answer)) {
        write(scenario.due_ms(token), event(delta, None));
    }
    write(
        scenario.due_ms(scenario.tokens() - 1),
        event(json!({}), Some(usage)) + "data: [DONE]\n\n",
    );
    writes
}

/// The event with the usage is the last one.
fn event(id: &str, delta: Value, usage: Option<Value>) -> String {
    let choice =
        json!({"index": 0, "delta": delta, "finish_reason": usage.as_ref().map(|_| "stop")});
    let chunk = json!({"id": id, "object": "chat.completion.chunk", "model": "simulated", "choices": [choice], "usage": usage});
    format!("data: {chunk}\n\n")
}

#[cfg(test)]
mod tests {
    use firstink_core::{Ending, Field, Millis, Options, Timeline};

    use super::{Scenario, writes};

    #[test]
    fn the_core_reads_back_what_the_scenario_set() {
        let scenario = Scenario {
            ttft_ms: 500,
            reasoning_tokens: 40,
            answer_tokens: 90,
            stall_ms: 2000,
            ..Scenario::default()
        };
        let mut timeline = Timeline::new(Options::default());
        writes(&scenario, "a")
            .iter()
            .for_each(|(at_ms, bytes)| timeline.chunk(Millis(*at_ms), bytes.as_bytes()));
        let record = timeline.finish(Millis(0.0), Ending::Closed);

        let found = [
            Field::FirstTokenMs,
            Field::FirstContentMs,
            Field::GapMaxMs,
            Field::OutputTokens,
        ]
        .map(|f| record.number(f));
        assert_eq!(found, [500.0, 1500.0, 2025.0, 130.0].map(Some));
        assert_eq!(
            (record.text(Field::Model), record.text(Field::Outcome)),
            (Some("simulated"), Some("completed"))
        );
    }
}
