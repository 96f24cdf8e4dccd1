//! What narrows a segment down, in sentences.

use firstink_core::{Field, Outcome, Record};

use super::buffering;
use super::segments::{Segment, UNEXPLAINED};
use super::split::Split;
use crate::model::point::{Depth, Vantage, VantagePoint, first_token_ms, is_from_server};
use crate::model::request::{Request, Unjoined};
use crate::model::time::format_duration;

/// A shorter time is not worth a sentence.
const NOTABLE_MS: f64 = 100.0;
/// Inner figures may exceed the time that holds them by this much without a note.
const NOTABLE_EXCESS_MS: f64 = 10.0;

pub fn on(request: &Request, split: &Split) -> Vec<String> {
    let links = links(request, split);
    let mut notes = Vec::new();
    notes.extend(ending(request, split));
    for &(outer, inner) in &links {
        notes.extend(buffering(outer, inner, split));
    }
    for &(outer, inner) in &links {
        if let Some(inner) = inner {
            notes.extend(stripped_reasoning(outer, inner));
        }
    }
    for record in request.records() {
        notes.extend(log_mark(record, request, split));
    }
    notes.extend(unknown_server(request, split));
    notes.extend(not_joined(request, split));
    notes.extend(inferred_provider(split));
    notes.extend(busy_page(request));
    notes.extend(retries(request));
    notes.extend(disagreement(split));
    notes
}

/// Pairs each record of the chain with the next one inwards. The last is paired with the server's
/// record, if there is one.
fn links<'a>(request: &'a Request, split: &'a Split) -> Vec<(&'a Record, Option<&'a Record>)> {
    let mut links = Vec::new();
    for (index, &(outer, _)) in split.chain.iter().enumerate() {
        let inner = match split.chain.get(index + 1) {
            Some(&(inner, _)) => Some(inner),
            None => super::server::first_token_record(request),
        };
        links.push((outer, inner));
    }
    links
}

fn name(inner: Option<&Record>) -> String {
    inner.map_or("the server".into(), |record| {
        VantagePoint::of(record).to_string()
    })
}

fn has_unexplained_time(split: &Split) -> bool {
    let is_notable = |segment: &Segment| segment.name == UNEXPLAINED && segment.ms > NOTABLE_MS;
    split.segments.0.iter().any(is_notable)
}

fn ending(request: &Request, split: &Split) -> Option<String> {
    let record = &request.records()[0];
    let outcome = record.outcome()?;
    if outcome == Outcome::Completed {
        return None;
    }
    let cause = match (record.number(Field::Status), record.text(Field::ErrorType)) {
        (Some(status @ 400.0..), _) => format!(" (HTTP {status})"),
        (_, Some(error_type)) => format!(" ({error_type})"),
        _ => String::new(),
    };
    let when = if split.until == Field::TotalMs {
        "with no first token seen"
    } else {
        "after its first token"
    };
    Some(format!(
        "The request ended as {}{cause} {when}.",
        outcome.name()
    ))
}

fn buffering(outer: &Record, inner: Option<&Record>, split: &Split) -> Option<String> {
    let inner_ms = inner.map_or(split.server_ms, first_token_ms);
    let outer_name = VantagePoint::of(outer);
    let inner_name = name(inner);
    let Some(first_ms) = first_token_ms(outer) else {
        let held_ms = outer.number(Field::TotalMs)? - inner_ms?;
        if held_ms <= NOTABLE_MS || split.until != Field::TotalMs {
            return None;
        }
        return Some(format!(
            "The first token left {inner_name}, and {} later it had not reached {outer_name}. Something between them buffers the stream, or strips its reasoning.",
            format_duration(held_ms)
        ));
    };
    let how = if buffering::between(outer, inner)? == buffering::WHOLE {
        "all at once"
    } else {
        "in lumps"
    };
    let late = match inner_ms {
        Some(inner_ms) => {
            let late_ms = (first_ms - inner_ms).max(0.0);
            format!(", with its first token {} late", format_duration(late_ms))
        }
        None => String::new(),
    };
    Some(format!(
        "Something between {inner_name} and {outer_name} buffers the stream: it arrived {how}{late}. \
         Look for gzip on the event stream, or for proxy buffering."
    ))
}

fn stripped_reasoning(outer: &Record, inner: &Record) -> Option<String> {
    if first_token_ms(outer).is_none() || outer.get(Field::FirstReasoningMs).is_some() {
        return None;
    }
    let amount = if let Some(from_ms) = inner.number(Field::FirstReasoningMs)
        && let Some(to_ms) = inner.number(Field::FirstContentMs)
    {
        format_duration((to_ms - from_ms).max(0.0))
    } else if let Some(tokens) = inner.number(Field::ReasoningTokens)
        && tokens > 0.0
        && is_from_server(inner)
    {
        format!("{tokens} tokens")
    } else {
        return None;
    };
    Some(format!(
        "There were {amount} of reasoning at {}, and none reached {}. The app strips it, so its time lies between the two.",
        VantagePoint::of(inner),
        VantagePoint::of(outer)
    ))
}

/// The note on a log's record, which knows of headers or of a first chunk, but not of tokens.
fn log_mark(record: &Record, request: &Request, split: &Split) -> Option<String> {
    if Depth::of(record) != Depth::Intermediary || first_token_ms(record).is_some() {
        return None;
    }
    let (mark, what) = if record.get(Field::HeadersMs).is_some() {
        (Field::HeadersMs, "the response's headers")
    } else if split.inferred_ms.is_none() {
        (Field::FirstChunkMs, "the first chunk")
    } else {
        // The trace has already placed the first chunk of a model call.
        return None;
    };
    let ms = record.number(mark)?;
    let point = VantagePoint::of(record);
    let mut note = format!(
        "{point} had {what} after {}, which is not a first token.",
        format_duration(ms)
    );
    let outermost = &request.records()[0];
    if let Some(outer_ms) = outermost.number(mark)
        && outer_ms - ms > NOTABLE_MS
    {
        note += &format!(
            " At {} that took {}, so the difference arose at {point} or further out.",
            VantagePoint::of(outermost),
            format_duration(outer_ms)
        );
    }
    Some(note)
}

/// Why the wait of a browser is not split by a trace, with the remedy.
fn not_joined(request: &Request, split: &Split) -> Option<String> {
    let is_from_browser = Vantage::of(&request.records()[0]) == Vantage::Browser;
    if !is_from_browser || split.inferred_ms.is_some() || !has_unexplained_time(split) {
        return None;
    }
    let note = match (request.unjoined, request.label(Field::TraceId)) {
        (Some(Unjoined::SharedId), _) => {
            "Several requests have this record's id, so it has joined none of them. Give each edge its own --hop, \
             and each request its own trace or request id."
        }
        (Some(Unjoined::HiddenId), None) => {
            "The page could read no id across origins. Give the script tag data-traceparent and allow that header, \
             or add Server-Timing and X-Request-Id to Access-Control-Expose-Headers."
        }
        (_, None) => {
            "This record has no trace id, so no trace can join it. Give the script tag data-traceparent with the \
             chat's path, or have the back end answer with Server-Timing: traceparent."
        }
        _ if request.span_records().is_empty() => {
            "No span of this record's trace has arrived. Point the back end's OTLP exporter at the collector. If it \
             is, the trace was not sampled, a proxy has dropped the traceparent header, or the spans are on their way."
        }
        _ => {
            "The trace has no server span for this request. Instrument the back end's HTTP server, or wait for the \
             rest of the trace."
        }
    };
    Some(note.into())
}

fn inferred_provider(split: &Split) -> Option<String> {
    let inferred_ms = split.inferred_ms.filter(|&ms| ms > NOTABLE_MS)?;
    Some(format!(
        "No span gives the model's first token, so {} of provider is worked out from when the text arrived. \
         An edge before the model would measure it.",
        format_duration(inferred_ms)
    ))
}

fn unknown_server(request: &Request, split: &Split) -> Option<String> {
    if split.server_ms.is_some() || split.until == Field::TotalMs || !has_unexplained_time(split) {
        return None;
    }
    let note = if request.innermost(Field::PrefillMs).is_some()
        && request.innermost(Field::QueueMs).is_none()
    {
        "This server reports no queue, so a wait for a free slot is part of the unexplained time."
    } else if split.inferred_ms.is_some() {
        "The model call's span does not say when its first token came. An edge before the model would measure that."
    } else {
        "No server gave its time to first token, so what lies beyond the innermost vantage point is unexplained."
    };
    Some(note.into())
}

fn busy_page(request: &Request) -> Option<String> {
    let outermost = &request.records()[0];
    let blocked_ms = outermost
        .number(Field::BlockedMs)
        .filter(|&ms| ms > NOTABLE_MS)?;
    Some(format!(
        "The page's main thread was blocked for {}, which can make its stamps late.",
        format_duration(blocked_ms)
    ))
}

fn retries(request: &Request) -> Vec<String> {
    let mut notes = Vec::new();
    for record in request.records() {
        for field in [Field::Retries, Field::Timeouts] {
            if let Some(count) = record.number(field)
                && count > 0.0
            {
                let point = VantagePoint::of(record);
                notes.push(format!("At {point}, `{}` is {count}.", field.name()));
            }
        }
    }
    notes
}

fn disagreement(split: &Split) -> Option<String> {
    if split.excess_ms > NOTABLE_EXCESS_MS {
        let excess = format_duration(split.excess_ms);
        Some(format!(
            "The inner figures come to {excess} more than the time that holds them, and were scaled down. Stages may overlap."
        ))
    } else {
        None
    }
}
