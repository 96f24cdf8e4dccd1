//! From spans to records, by the GenAI conventions and by what vLLM and SGLang send. Only the
//! attributes that are named here are kept, so no prompt is.

use std::collections::HashMap;

use firstink_analysis::{SIDE_SPAN_HOP, is_stage};
use firstink_core::{Field, Outcome, Record, Value, route_label};

use super::Span;

const CALLS: &[&str] = &["chat", "text_completion", "generate_content"];
const OTHER_OPERATIONS: &[&str] = &["retrieval", "embeddings", "execute_tool"];

/// A span whose name has one of these is work that an answer waits for.
const OTHER_WORK: &[&str] = &["retriev", "rerank", "guardrail", "moderation", "embedding"];

/// Each field with its attributes, the newest name first.
const TEXTS: &[(Field, &[&str])] = &[
    (
        Field::Model,
        &["gen_ai.response.model", "gen_ai.request.model"],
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
    (Field::ErrorType, &["error.type"]),
    (
        Field::Node,
        &[
            "firstink.node",
            "k8s.pod.name",
            "host.name",
            "service.instance.id",
        ],
    ),
    (Field::Region, &["firstink.region", "cloud.region"]),
    (Field::Surface, &["firstink.surface"]),
    (Field::Tenant, &["firstink.tenant"]),
    (Field::Channel, &["firstink.channel"]),
    (Field::Variant, &["firstink.variant"]),
    (Field::Release, &["firstink.release"]),
];

const COUNTS: &[(Field, &[&str])] = &[
    (
        Field::InputTokens,
        &["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"],
    ),
    (
        Field::OutputTokens,
        &[
            "gen_ai.usage.output_tokens",
            "gen_ai.usage.completion_tokens",
        ],
    ),
    (
        Field::CachedTokens,
        &[
            "gen_ai.usage.cache_read.input_tokens",
            "gen_ai.usage.cache_read_input_tokens",
            "gen_ai.usage.cached_tokens",
        ],
    ),
    (
        Field::ReasoningTokens,
        &[
            "gen_ai.usage.reasoning.output_tokens",
            "gen_ai.usage.reasoning_tokens",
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
    (
        Field::FirstChunkMs,
        &["gen_ai.response.time_to_first_chunk"],
    ),
];

/// One for each model call, and one for each span of other work that a call may have waited for.
pub(super) fn records(spans: &[Span]) -> Vec<Result<Record, String>> {
    let first_token_ns = |call: &Span| {
        Some(
            call.start_ns
                .saturating_add((call.number(SECONDS[0].1)? * 1e9) as u64),
        )
    };
    let calls: HashMap<_, _> = spans
        .iter()
        .filter_map(|call| Some((&call.id, first_token_ns(call)?)))
        .collect();
    let record = |span: &Span| {
        // A child that outlasts the first token, such as an HTTP request, is the call itself once more.
        let is_within_call = calls
            .get(&span.parent_id)
            .is_some_and(|&first_token_ns| span.end_ns <= first_token_ns);
        let fill: fn(&Span, &mut Record) = match () {
            () if span.is_call() => call,
            () if is_within_call || span.is_other_work() => other_work,
            () => return None,
        };
        Some(
            span.base()
                .map(|mut record| (fill(span, &mut record), record).1),
        )
    };
    spans.iter().filter_map(record).collect()
}

fn call(span: &Span, record: &mut Record) {
    for (field, names) in TEXTS {
        let text = span.text(names).unwrap_or_default();
        // A model that is named by its path keeps only the file's name.
        record.set_text(
            *field,
            text.rsplit('/')
                .next()
                .filter(|_| *field == Field::Model && text.starts_with('/'))
                .unwrap_or(text),
        );
    }
    let route = span.text(&["http.route"]).unwrap_or_default();
    record.set_text(Field::Route, &route_label(route));
    COUNTS
        .iter()
        .for_each(|(field, names)| record.measure(*field, span.number(names)));
    record.measure(
        Field::FirstChunkMs,
        span.number(&["ai.response.msToFirstChunk"]),
    );
    for (field, names) in SECONDS {
        match span.number(names).map(|seconds| seconds * 1000.0) {
            // Some servers put milliseconds or nanoseconds there.
            Some(ms) if ms > 100.0 * span.ms() && ms > 60_000.0 => {
                record.set_missing(*field, "not_seconds")
            }
            ms => record.measure(*field, ms),
        }
    }
    separate_queue(span, record);
    let total_ms = span
        .number(&["gen_ai.latency.e2e"])
        .map(|seconds| seconds * 1000.0)
        .filter(|&ms| ms < 100.0 * span.ms().max(600.0));
    record.measure(Field::TotalMs, total_ms.or(Some(span.ms())));
    let outcome = match span.text(&["gen_ai.response.finish_reasons"]) {
        Some(reason) if reason.contains("abort") => Outcome::Aborted,
        _ if span.has_failed || record.get(Field::ErrorType).is_some() => Outcome::Error,
        _ => Outcome::Completed,
    };
    record.set_text(Field::Outcome, outcome.name());
    // The span of a client, such as an app's back end, is a vantage point of its own.
    if !span.is_server
        && SECONDS[..3]
            .iter()
            .all(|(_, names)| span.number(names).is_none())
    {
        record.set_text(
            Field::Hop,
            span.text(&["service.name"])
                .filter(|name| *name != SIDE_SPAN_HOP)
                .unwrap_or("client"),
        );
    }
}

/// SGLang's prefill runs from dispatch, so its queue is in it. vLLM's runs from scheduling.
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
    let [first_ms, queue_ms, prefill_ms] =
        [Field::ServerFirstTokenMs, Field::QueueMs, Field::PrefillMs]
            .map(|field| record.number(field));
    match (queue_ms, prefill_ms) {
        (Some(queue), Some(prefill))
            if prefill >= queue
                && (is_sglang
                    || first_ms.is_some_and(|first| queue + prefill > first * 1.05 + 1.0)) =>
        {
            record.measure(Field::PrefillMs, Some(prefill - queue));
        }
        (None, Some(_)) if is_sglang => record.set_missing(Field::PrefillMs, "includes_queue"),
        _ => {}
    }
}

fn other_work(span: &Span, record: &mut Record) {
    // A span's name may go on with a data source or a query.
    let name = span
        .operation()
        .unwrap_or(span.name.split(' ').next().unwrap_or_default());
    let short = |text: &str| text[..text.floor_char_boundary(64)].to_owned();
    let branch = span
        .attributes
        .get("firstink.branch")
        .map(|value| short(value.as_str().unwrap_or(&value.to_string())));
    record.set_text(Field::Hop, SIDE_SPAN_HOP);
    record.set_text(
        Field::Tenant,
        span.text(&["firstink.tenant"]).unwrap_or_default(),
    );
    if span.parent_id.len() == 16 {
        record.set_text(Field::RequestId, &span.record_id(&span.parent_id));
    }
    let name = short(if is_stage(&span.name) {
        &span.name
    } else {
        name
    });
    record.set(
        Field::Spans,
        Value::Spans(vec![firstink_core::Span {
            name,
            start_ms: 0.0,
            end_ms: span.ms(),
            branch,
        }]),
    );
}

impl Span {
    fn is_call(&self) -> bool {
        let is_timed = self
            .attributes
            .keys()
            .any(|name| name.starts_with("gen_ai.latency."));
        let is_named = [
            "gen_ai.request.model",
            "gen_ai.response.model",
            "gen_ai.response.id",
            "gen_ai.system",
        ]
        .iter()
        .any(|name| self.attributes.contains_key(*name));
        self.operation().map_or(
            is_timed || (is_named && !self.is_other_work()),
            |operation| CALLS.contains(&operation),
        )
    }

    fn is_other_work(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        self.operation()
            .is_some_and(|operation| OTHER_OPERATIONS.contains(&operation))
            || is_stage(&name)
            || OTHER_WORK.iter().any(|word| name.contains(word))
    }

    fn base(&self) -> Result<Record, String> {
        let is_id = |id: &str, digits| {
            id.len() == digits && id.bytes().all(|digit| digit.is_ascii_hexdigit())
        };
        if !is_id(&self.trace_id, 32) || !is_id(&self.id, 16) {
            return Err("a span needs a trace id of 32 hex digits and a span id of 16".into());
        }
        if self.start_ns == 0 || self.end_ns < self.start_ns {
            return Err("a span needs a start, and an end that is not before it".into());
        }
        let mut record = Record::default();
        record.set_text(Field::Id, &self.record_id(&self.id));
        record.set_text(Field::Vantage, "server");
        record.set_text(Field::TraceId, &self.trace_id);
        record.measure(Field::Time, Some(self.start_ns as f64 / 1e6));
        Value::from_json(Field::Time, &record.number(Field::Time).into())
            .map_err(|_| "a span's times must be in nanoseconds, not in microseconds")?;
        Ok(record)
    }

    fn record_id(&self, span_id: &str) -> String {
        format!("{}-{span_id}", self.trace_id)
    }

    fn ms(&self) -> f64 {
        self.end_ns.saturating_sub(self.start_ns) as f64 / 1e6
    }

    fn operation(&self) -> Option<&str> {
        self.attributes.get("gen_ai.operation.name")?.as_str()
    }

    fn value(&self, names: &[&str]) -> Option<&serde_json::Value> {
        names
            .iter()
            .find_map(|name| self.attributes.get(*name).or(self.resource.get(*name)))
    }

    fn text(&self, names: &[&str]) -> Option<&str> {
        self.value(names)?.as_str()
    }

    fn number(&self, names: &[&str]) -> Option<f64> {
        self.value(names)
            .and_then(|value| value.as_f64().or_else(|| value.as_str()?.parse().ok()))
    }
}
