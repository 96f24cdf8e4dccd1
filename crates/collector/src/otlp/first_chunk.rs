//! When a client's model call had its first chunk. Each sender says so in its own way.

use jiff::Timestamp;

use super::span::Span;

const IN_SECONDS: &[&str] = &[
    "gen_ai.response.time_to_first_chunk",
    "gen_ai.client.operation.time_to_first_chunk",
];

/// The events that OpenInference, the AI SDK and LangChain add for the first chunk, in lower case.
const FIRST_CHUNK_EVENTS: &[&str] = &[
    "first token stream event",
    "ai.stream.firstchunk",
    "new_token",
];

/// OpenLLMetry adds an event whose name ends like this for every chunk.
const CHUNK_EVENT: &str = "content.completion.chunk";

/// Returns the time from the span's start. An error gives the reason why the span's own figure cannot be used.
pub fn first_chunk_ms(span: &Span) -> Result<Option<f64>, &'static str> {
    if let Some(ms) =
        seconds_as_ms(span, IN_SECONDS)?.or(span.number(&["ai.response.msToFirstChunk"]))
    {
        return Ok(Some(ms));
    }
    let marked_ns =
        first_event_ns(span, |name| FIRST_CHUNK_EVENTS.contains(&name)).or(langfuse_ns(span));
    let chunk_ns = first_event_ns(span, |name| name.ends_with(CHUNK_EVENT));
    // An SDK keeps a span's last 128 events, so a long answer has lost its first chunks.
    if marked_ns.is_none() && chunk_ns.is_some() && span.has_dropped_events {
        return Err("events_dropped");
    }
    let within = marked_ns
        .or(chunk_ns)
        .filter(|ns| (span.start_ns..=span.end_ns).contains(ns));
    Ok(within.map(|ns| (ns - span.start_ns) as f64 / 1e6))
}

/// `is_wanted` gets each event's name in lower case.
fn first_event_ns(span: &Span, is_wanted: impl Fn(&str) -> bool) -> Option<u64> {
    span.events
        .iter()
        .filter(|event| is_wanted(&event.name.to_ascii_lowercase()))
        .map(|event| event.time_ns)
        .min()
}

/// Reads an attribute that is meant to be in seconds. Some servers put milliseconds or nanoseconds there.
pub fn seconds_as_ms(span: &Span, names: &[&str]) -> Result<Option<f64>, &'static str> {
    match span.number(names).map(|seconds| seconds * 1000.0) {
        Some(ms) if ms > 100.0 * span.duration_ms() && ms > 60_000.0 => Err("not_seconds"),
        ms => Ok(ms.filter(|&ms| ms >= 0.0)),
    }
}

/// Langfuse writes the moment as a JSON string.
fn langfuse_ns(span: &Span) -> Option<u64> {
    let text = span.text(&["langfuse.observation.completion_start_time"])?;
    let moment: Timestamp = text.trim_matches('"').parse().ok()?;
    moment.as_nanosecond().try_into().ok()
}
