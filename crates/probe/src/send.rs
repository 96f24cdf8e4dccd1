//! Sends one call, and makes a row of its answer.

use firstink_core::{Field, Outcome, Record, Value};
use firstink_net::random_id;
use tokio_util::sync::CancellationToken;

use crate::call::{CALIBRATION, Call, Work};
use crate::context::RunContext;
use crate::error_message::error_message;
use crate::exchange::{ReadOptions, exchange};
use crate::request::prepare;
use crate::target::Target;
use crate::token_limit::ChatLimitName;

/// The result of one request.
#[non_exhaustive]
pub struct Row {
    /// The request's record.
    pub record: Record,
    /// Why the request failed, for a person. The message holds no key and no text of a log.
    pub error_message: Option<String>,
    /// A sentence that says what the run does differently from now on because of this request.
    pub notice: Option<String>,
    /// True if the model was refused, and so gets no more requests.
    pub is_model_refused: bool,
    pub(crate) text: String,
}

pub async fn send(call: &Call, context: &RunContext, stop: &CancellationToken) -> Row {
    let prepared = prepare(call, context);
    let route = prepared.request.uri().path().to_owned();
    let options = ReadOptions {
        keeps_content: prepared.expects_json,
        timeout: context.timeout,
        max_chunks: prepared.overrun_threshold,
    };
    let answer = exchange(&call.target.endpoint.pool, prepared.request, options, stop).await;

    let error_message = error_message(call, &answer, &context.secrets);
    let mut record = answer.record;
    let notice = prepared
        .overrun_threshold
        .and_then(|threshold| rename_ignored_limit(&call.target, &record, threshold));

    move_served_model_to_tags(&mut record, prepared.model.as_deref());
    context.secrets.redact_record(&mut record);
    record.set_text(Field::Model, &prepared.model.unwrap_or_default());
    record.set_text(Field::Route, &route);
    record.set_text(Field::Id, &random_id());
    record.merge(&context.labels);
    record.merge(&call.labels);
    if prepared.expects_json {
        tag_json_validity(&mut record, &answer.text);
    }
    calibrate(call, &record);
    Row {
        record,
        error_message,
        notice,
        is_model_refused: false,
        text: context
            .secrets
            .redact(&String::from_utf8_lossy(&answer.text)),
    }
}

/// Switches to the limit's old name once an answer has had more than `threshold` tokens.
/// Returns a notice the first time.
fn rename_ignored_limit(target: &Target, record: &Record, threshold: u64) -> Option<String> {
    let exceeds = |field| {
        record
            .number(field)
            .is_some_and(|count| count > threshold as f64)
    };
    // A chunk has at least one token.
    let is_too_long = exceeds(Field::OutputTokens) || exceeds(Field::Chunks);
    if !is_too_long || target.limit_name.get() == ChatLimitName::Old {
        return None;
    }
    target.limit_name.set(ChatLimitName::Old);
    Some("The server ignores max_completion_tokens, so it now gets max_tokens.".into())
}

/// A record's `model` is the one that was asked for. Another name in the stream becomes a tag.
fn move_served_model_to_tags(record: &mut Record, requested: Option<&str>) {
    if let Some(Value::Text(served)) = record.remove(Field::Model)
        && let Some(requested) = requested
        && served != requested
    {
        record.set_entry(Field::Tags, "served_model", &served);
    }
}

fn tag_json_validity(record: &mut Record, text: &[u8]) {
    let has_tool_call = record.get(Field::FirstToolMs).is_some();
    if record.outcome() != Some(Outcome::Completed) || has_tool_call {
        return;
    }
    let validity = match serde_json::from_slice::<serde_json::Value>(text) {
        Ok(_) => "valid",
        Err(_) => "invalid",
    };
    record.set_entry(Field::Tags, "json", validity);
}

/// Learns from a calibration call how many tokens the model counts for its prompt.
fn calibrate(call: &Call, record: &Record) {
    if record.text(Field::Experiment) == Some(CALIBRATION)
        && let Work::Ask(prompt) = &call.work
        && let Some(tokens) = record.number(Field::InputTokens)
    {
        let mut scale = call.target.scale.borrow_mut();
        let chars = prompt.history_chars(&scale);
        scale.add_sample(chars, tokens);
    }
}
