//! What narrows a segment down, in sentences.

use firstink_core::{Field, Outcome, Record};

use super::buffering;
use super::segments::{Segment, UNEXPLAINED};
use super::split::Split;
use crate::model::point::{Point, Vantage, depth, first_token_ms};
use crate::model::request::{Request, Unjoined};
use crate::model::time::written;

/// A shorter time is not worth a sentence.
const NOTABLE_MS: f64 = 100.0;

pub fn on(request: &Request, split: &Split) -> Vec<String> {
    let notes = [
        ending,
        buffering,
        stripped_reasoning,
        logs,
        unknown_server,
        not_joined,
        inferred_provider,
        busy_page,
        retries,
        disagreement,
    ];
    notes
        .iter()
        .flat_map(|note: &fn(&Request, &Split) -> Vec<String>| note(request, split))
        .collect()
}

/// Each record of the chain with the next one inwards, which for the last is the server's, if any.
fn links<'a>(
    request: &'a Request,
    split: &'a Split,
) -> impl Iterator<Item = (&'a Record, Option<&'a Record>)> {
    let chain = split.chain.iter().map(|(record, _)| *record);
    chain.clone().zip(
        chain
            .skip(1)
            .map(Some)
            .chain([super::server::account(request)]),
    )
}

fn name(inner: Option<&Record>) -> String {
    inner.map_or("the server".into(), |record| Point::of(record).to_string())
}

fn ending(request: &Request, split: &Split) -> Vec<String> {
    let record = &request.records()[0];
    let outcome = record
        .outcome()
        .filter(|&outcome| outcome != Outcome::Completed);
    let status = record
        .number(Field::Status)
        .filter(|&status| status >= 400.0)
        .map(|status| format!("HTTP {status}"));
    let cause = status
        .or(record.text(Field::ErrorType).map(str::to_owned))
        .map(|cause| format!(" ({cause})"));
    let when = if split.until == Field::TotalMs {
        "with no first token seen"
    } else {
        "after its first token"
    };
    let note = |outcome: Outcome| {
        format!(
            "The request ended as {}{} {when}.",
            outcome.name(),
            cause.unwrap_or_default()
        )
    };
    outcome.map(note).into_iter().collect()
}

fn buffering(request: &Request, split: &Split) -> Vec<String> {
    let note = |(outer, inner): (&Record, Option<&Record>)| {
        let inner_ms = inner.map_or(split.server_ms, first_token_ms);
        let Some(first_ms) = first_token_ms(outer) else {
            let held_ms = Some(outer.number(Field::TotalMs)? - inner_ms?)
                .filter(|&ms| ms > NOTABLE_MS && split.until == Field::TotalMs)?;
            let [inner, outer] = [name(inner), name(Some(outer))];
            return Some(format!(
                "The first token left {inner}, and {} later it had not reached {outer}. Something between them buffers the stream, or strips its reasoning.",
                written(held_ms)
            ));
        };
        let how = if buffering::between(outer, inner)? == buffering::WHOLE {
            "all at once"
        } else {
            "in lumps"
        };
        let late = inner_ms.map(|inner_ms| {
            format!(
                ", with its first token {} late",
                written((first_ms - inner_ms).max(0.0))
            )
        });
        Some(format!(
            "Something between {} and {} buffers the stream: it arrived {how}{}. Look for gzip on the event stream, \
             or for proxy buffering.",
            name(inner),
            Point::of(outer),
            late.unwrap_or_default()
        ))
    };
    links(request, split).filter_map(note).collect()
}

fn stripped_reasoning(request: &Request, split: &Split) -> Vec<String> {
    let note = |(outer, inner): (&Record, Option<&Record>)| {
        let inner = inner.filter(|_| {
            first_token_ms(outer).is_some() && outer.get(Field::FirstReasoningMs).is_none()
        })?;
        let marks = inner
            .number(Field::FirstReasoningMs)
            .zip(inner.number(Field::FirstContentMs));
        let tokens = inner
            .number(Field::ReasoningTokens)
            .filter(|&tokens| tokens > 0.0 && depth(inner) >= 2);
        let amount = marks
            .map(|(from, to)| written((to - from).max(0.0)))
            .or(tokens.map(|count| format!("{count} tokens")))?;
        Some(format!(
            "There were {amount} of reasoning at {}, and none reached {}. The app strips it, so its time lies between the two.",
            Point::of(inner),
            Point::of(outer)
        ))
    };
    links(request, split).filter_map(note).collect()
}

/// Records that know of headers or of a first chunk, and not of tokens.
fn logs(request: &Request, split: &Split) -> Vec<String> {
    let outermost = &request.records()[0];
    let note = |record: &Record| {
        let marks = [
            (Field::HeadersMs, "the response's headers"),
            (Field::FirstChunkMs, "the first chunk"),
        ];
        let (mark, what) = marks
            .into_iter()
            .find(|(mark, _)| record.get(*mark).is_some())?;
        let (ms, point) = (record.number(mark)?, Point::of(record));
        let later = outermost
            .number(mark)
            .filter(|outer_ms| outer_ms - ms > NOTABLE_MS)
            .map(|outer_ms| {
                format!(
                    " At {} that took {}, so the difference arose at {point} or further out.",
                    Point::of(outermost),
                    written(outer_ms)
                )
            });
        Some(format!(
            "{point} had {what} after {}, which is not a first token.{}",
            written(ms),
            later.unwrap_or_default()
        ))
    };
    request
        .records()
        .iter()
        .filter(|record| depth(record) == 2 && first_token_ms(record).is_none())
        // The trace has placed the first chunk of a model call.
        .filter(|record| split.inferred_ms.is_none() || record.get(Field::HeadersMs).is_some())
        .filter_map(note)
        .collect()
}

/// Why the wait of a browser is not split by a trace, with the remedy.
fn not_joined(request: &Request, split: &Split) -> Vec<String> {
    let head = &request.records()[0];
    let has_open_time = split
        .segments
        .0
        .iter()
        .any(|it| it.name == UNEXPLAINED && it.ms > NOTABLE_MS);
    if Vantage::of(head) != Vantage::Browser || split.inferred_ms.is_some() || !has_open_time {
        return Vec::new();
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
    vec![note.into()]
}

fn inferred_provider(_: &Request, split: &Split) -> Vec<String> {
    let note = |ms| {
        format!(
            "No span gives the model's first token, so {} of provider is worked out from when the text arrived. \
             An edge before the model would measure it.",
            written(ms)
        )
    };
    split
        .inferred_ms
        .filter(|&ms| ms > NOTABLE_MS)
        .map(note)
        .into_iter()
        .collect()
}

fn unknown_server(request: &Request, split: &Split) -> Vec<String> {
    let is_open = |segment: &Segment| segment.name == UNEXPLAINED && segment.ms > NOTABLE_MS;
    let note = if request.innermost(Field::PrefillMs).is_some()
        && request.innermost(Field::QueueMs).is_none()
    {
        "This server reports no queue, so a wait for a free slot is part of the unexplained time."
    } else if split.inferred_ms.is_some() {
        "The model call's span does not say when its first token came. An edge before the model would measure that."
    } else {
        "No server gave its time to first token, so what lies beyond the innermost vantage point is unexplained."
    };
    let applies = split.server_ms.is_none()
        && split.until != Field::TotalMs
        && split.segments.0.iter().any(is_open);
    applies.then(|| note.into()).into_iter().collect()
}

fn busy_page(request: &Request, _: &Split) -> Vec<String> {
    let blocked_ms = request.records()[0]
        .number(Field::BlockedMs)
        .filter(|&ms| ms > NOTABLE_MS);
    let note = |ms| {
        format!(
            "The page's main thread was blocked for {}, which can make its stamps late.",
            written(ms)
        )
    };
    blocked_ms.map(note).into_iter().collect()
}

fn retries(request: &Request, _: &Split) -> Vec<String> {
    let counts = request
        .records()
        .iter()
        .flat_map(|record| [Field::Retries, Field::Timeouts].map(|field| (record, field)));
    let note = |(record, field): (&Record, Field)| {
        let count = record.number(field).filter(|&count| count > 0.0)?;
        Some(format!(
            "At {}, `{}` is {count}.",
            Point::of(record),
            field.name()
        ))
    };
    counts.filter_map(note).collect()
}

fn disagreement(_: &Request, split: &Split) -> Vec<String> {
    let note = || {
        let excess = written(split.excess_ms);
        format!(
            "The inner figures come to {excess} more than the time that holds them, and were scaled down. Stages may overlap."
        )
    };
    (split.excess_ms > NOTABLE_MS / 10.0)
        .then(note)
        .into_iter()
        .collect()
}
