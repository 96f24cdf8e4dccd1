//! The record of a model call. Only the attributes that are named here are kept, so no prompt is.

use firstink_analysis::SPANS_HOP;
use firstink_core::{Field, Outcome, Record, Role as FieldRole, route_label};

use super::first_chunk::{first_chunk_ms, seconds_as_ms};
use super::role::Role;
use super::span::{Span, is_code};

/// Each field with its attributes, the newest name first.
const TEXTS: &[(Field, &[&str])] = &[
    (
        Field::Model,
        &[
            "gen_ai.response.model",
            "gen_ai.request.model",
            "llm.model_name",
            "langfuse.observation.model.name",
        ],
    ),
    // vLLM and SGLang have one id, which is also in their stream.
    (
        Field::RequestId,
        &[
            "http.request.header.x-request-id",
            "http.request.header.x_request_id",
            "gen_ai.request.id",
        ],
    ),
    (
        Field::ResponseId,
        &["gen_ai.response.id", "gen_ai.request.id"],
    ),
    (
        Field::Node,
        &["k8s.pod.name", "host.name", "service.instance.id"],
    ),
    (Field::Region, &["cloud.region"]),
];

const COUNTS: &[(Field, &[&str])] = &[
    (
        Field::InputTokens,
        &[
            "gen_ai.usage.input_tokens",
            "gen_ai.usage.prompt_tokens",
            "llm.token_count.prompt",
        ],
    ),
    (
        Field::OutputTokens,
        &[
            "gen_ai.usage.output_tokens",
            "gen_ai.usage.completion_tokens",
            "llm.token_count.completion",
        ],
    ),
    (
        Field::CachedTokens,
        &[
            "gen_ai.usage.cache_read.input_tokens",
            "gen_ai.usage.cache_read_input_tokens",
            "gen_ai.usage.cached_tokens",
            "llm.token_count.prompt_details.cache_read",
        ],
    ),
    (
        Field::ReasoningTokens,
        &[
            "gen_ai.usage.reasoning.output_tokens",
            "gen_ai.usage.reasoning_tokens",
            "llm.token_count.completion_details.reasoning",
        ],
    ),
];

const SECONDS: &[(Field, &[&str])] = &[
    (
        Field::ServerFirstTokenMs,
        &[
            "gen_ai.latency.time_to_first_token",
            "gen_ai.server.time_to_first_token",
        ],
    ),
    (Field::QueueMs, &["gen_ai.latency.time_in_queue"]),
    (Field::PrefillMs, &["gen_ai.latency.time_in_model_prefill"]),
];

/// The span must have passed [`Span::check`].
pub fn record(span: &Span, role: Role) -> Record {
    let mut record = Record::default();
    record.set_text(Field::Id, &format!("{}-{}", span.trace_id, span.id));
    record.set_text(Field::Vantage, "server");
    record.set_text(Field::TraceId, &span.trace_id);
    record.measure(Field::Time, Some(span.start_ms()));
    // The span of a client, such as an app's back end, is a vantage point of its own.
    if role == Role::Call {
        // An SDK that has no name for its service calls it `unknown_service:node` or the like.
        let is_usable = |name: &&str| *name != SPANS_HOP && !name.starts_with("unknown_service");
        let service = span.text(&["service.name"]).filter(is_usable);
        record.set_text(Field::Hop, service.unwrap_or("client"));
    }
    add_texts(span, &mut record);
    add_counts(span, &mut record);
    add_times(span, &mut record);
    add_outcome(span, &mut record);
    record
}

fn add_texts(span: &Span, record: &mut Record) {
    for (field, names) in TEXTS {
        record.set_text(*field, span.text(names).unwrap_or_default());
    }
    // An attribute such as `firstink.region` wins over the standard ones.
    for field in Field::with_role(FieldRole::AppLabel) {
        let name = format!("firstink.{}", field.name());
        record.set_text(field, span.text(&[&name]).unwrap_or_default());
    }
    // A model that is named by its path keeps only the file's name.
    if let Some(model) = record.text(Field::Model)
        && model.starts_with('/')
    {
        let file = model.rsplit('/').next().unwrap_or_default().to_owned();
        record.set_text(Field::Model, &file);
    }
    record.set_text(
        Field::Route,
        &route_label(span.text(&["http.route"]).unwrap_or_default()),
    );
    // vLLM numbers the prompts of a completion, so the span of the stream `cmpl-X` has `cmpl-X-0`.
    let numbered = span
        .text(&["gen_ai.request.id"])
        .filter(|id| id.starts_with("cmpl-"));
    if let Some((id, number)) = numbered.and_then(|id| id.rsplit_once('-'))
        && id != "cmpl"
        && number.len() <= 3
        && number.parse::<u16>().is_ok()
    {
        record.set_text(Field::ResponseId, id);
    }
    // OpenInference has the id only in its copy of the response.
    if record.get(Field::ResponseId).is_none() {
        let response = span.json("output.value");
        let id = response["id"].as_str().filter(|id| is_code(id));
        record.set_text(Field::ResponseId, id.unwrap_or_default());
    }
}

fn add_counts(span: &Span, record: &mut Record) {
    let langfuse = span.json("langfuse.observation.usage_details");
    let in_langfuse = |names: [&str; 3]| names.iter().find_map(|name| langfuse[name].as_f64());
    record.measure(
        Field::InputTokens,
        in_langfuse(["prompt_tokens", "input_tokens", "input"]),
    );
    record.measure(
        Field::OutputTokens,
        in_langfuse(["completion_tokens", "output_tokens", "output"]),
    );
    for (field, names) in COUNTS {
        record.measure(*field, span.number(names));
    }
}

fn add_times(span: &Span, record: &mut Record) {
    let timings = SECONDS
        .iter()
        .map(|(field, names)| (*field, seconds_as_ms(span, names)));
    for (field, ms) in timings.chain([(Field::FirstChunkMs, first_chunk_ms(span))]) {
        match ms {
            Ok(ms) => record.measure(field, ms),
            Err(reason) => record.set_missing(field, reason),
        }
    }
    separate_queue(span, record);
    let total_ms = seconds_as_ms(span, &["gen_ai.latency.e2e"]).unwrap_or_default();
    record.measure(Field::TotalMs, total_ms.or(Some(span.duration_ms())));
}

fn add_outcome(span: &Span, record: &mut Record) {
    // Some senders put the error's message there, which may quote a prompt.
    let error_type = span.text(&["error.type"]);
    let kept = error_type.map(|text| if is_code(text) { text } else { "_OTHER" });
    record.set_text(Field::ErrorType, kept.unwrap_or_default());
    let outcome = match span.text(&["gen_ai.response.finish_reasons"]) {
        Some(reason) if reason.contains("abort") => Outcome::Aborted,
        _ if span.has_failed || error_type.is_some() => Outcome::Error,
        _ => Outcome::Completed,
    };
    record.set_text(Field::Outcome, outcome.name());
}

/// Takes the queue's time out of a prefill time that includes it. SGLang measures prefill from dispatch, and so
/// includes the queue. vLLM measures it from scheduling.
fn separate_queue(span: &Span, record: &mut Record) {
    let names = [
        span.text(&["service.name"]),
        span.text(&["gen_ai.provider.name", "gen_ai.system"]),
        Some(&span.scope),
    ];
    let is_sglang = names
        .iter()
        .flatten()
        .any(|name| name.to_ascii_lowercase().contains("sglang"));
    let Some(prefill_ms) = record.number(Field::PrefillMs) else {
        return;
    };
    let Some(queue_ms) = record.number(Field::QueueMs) else {
        if is_sglang {
            record.set_missing(Field::PrefillMs, "includes_queue");
        }
        return;
    };
    // If the two add up to more than the time to the first token, they must overlap.
    let do_overlap = record
        .number(Field::ServerFirstTokenMs)
        .is_some_and(|first_ms| queue_ms + prefill_ms > first_ms * 1.05 + 1.0);
    if prefill_ms >= queue_ms && (is_sglang || do_overlap) {
        record.measure(Field::PrefillMs, Some(prefill_ms - queue_ms));
    }
}
