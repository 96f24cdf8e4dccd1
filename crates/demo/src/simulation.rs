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

use crate::error::error_response;
use crate::scenario::Scenario;
use crate::server_record::ServerRecord;
use crate::text;

/// Events that are sent together.
struct Write {
    due_ms: f64,
    events: String,
}

pub async fn stream(
    State(outbox): State<Outbox>,
    query: Result<Query<Scenario>, QueryRejection>,
) -> Response {
    let start = Instant::now();
    let scenario = match valid_scenario(query) {
        Ok(scenario) => scenario,
        Err(message) => {
            return error_response(StatusCode::BAD_REQUEST, "invalid_scenario", &message);
        }
    };
    let mut record = ServerRecord::start(outbox, scenario);
    let on_time = stream::iter(writes(&scenario, &record.id)).then(move |write| async move {
        sleep_until(start + Duration::from_secs_f64(write.due_ms / 1000.0)).await;
        write
    });
    let body = on_time.map(move |write| {
        record.note_write(write.due_ms);
        Ok::<_, Infallible>(write.events)
    });
    let headers = [
        (header::CONTENT_TYPE, "text/event-stream"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, Body::from_stream(body)).into_response()
}

fn valid_scenario(query: Result<Query<Scenario>, QueryRejection>) -> Result<Scenario, String> {
    let Query(scenario) = query.map_err(|rejection| rejection.body_text())?;
    scenario.check()?;
    Ok(scenario)
}

/// Plans what is written, and when.
fn writes(scenario: &Scenario, id: &str) -> Vec<Write> {
    let reasoning = text::tokens(text::REASONING, scenario.reasoning_tokens)
        .map(|text| json!({"reasoning_content": text}));
    let answer =
        text::tokens(text::ANSWER, scenario.answer_tokens).map(|text| json!({"content": text}));

    let mut writes = Vec::new();
    add_event(
        &mut writes,
        0.0,
        event(id, json!({"role": "assistant"}), None),
    );
    for (token, delta) in (0..).zip(reasoning.chain(answer)) {
        add_event(&mut writes, scenario.due_ms(token), event(id, delta, None));
    }
    let end_ms = scenario.last_due_ms();
    add_event(
        &mut writes,
        end_ms,
        event(id, json!({}), Some(usage(scenario))),
    );
    add_event(&mut writes, end_ms, "data: [DONE]\n\n".into());
    writes
}

/// Events that are due together share a write.
fn add_event(writes: &mut Vec<Write>, due_ms: f64, event: String) {
    match writes.last_mut() {
        Some(last) if last.due_ms == due_ms => last.events.push_str(&event),
        _ => writes.push(Write {
            due_ms,
            events: event,
        }),
    }
}

fn usage(scenario: &Scenario) -> Value {
    let has_prompt = scenario.input_tokens > 0;
    json!({
        "prompt_tokens": has_prompt.then_some(scenario.input_tokens),
        "prompt_tokens_details": {"cached_tokens": has_prompt.then_some(scenario.cached_tokens)},
        "completion_tokens": scenario.tokens(),
        "completion_tokens_details": {"reasoning_tokens": scenario.reasoning_tokens},
    })
}

fn event(id: &str, delta: Value, usage: Option<Value>) -> String {
    let is_last = usage.is_some();
    let choice = json!({"index": 0, "delta": delta, "finish_reason": is_last.then_some("stop")});
    let chunk = json!({
        "id": id,
        "object": "chat.completion.chunk",
        "model": "simulated",
        "choices": [choice],
        "usage": usage,
    });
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
        for write in writes(&scenario, "a") {
            timeline.chunk(Millis(write.due_ms), write.events.as_bytes());
        }
        let record = timeline.finish(Millis(0.0), Ending::Closed);

        assert_eq!(record.number(Field::FirstTokenMs), Some(500.0));
        assert_eq!(record.number(Field::FirstContentMs), Some(1500.0));
        assert_eq!(record.number(Field::GapMaxMs), Some(2025.0));
        assert_eq!(record.number(Field::OutputTokens), Some(130.0));
        assert_eq!(record.text(Field::Model), Some("simulated"));
        assert_eq!(record.text(Field::Outcome), Some("completed"));
    }
}
