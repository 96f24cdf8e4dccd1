//! Sends each turn as spans into the back end's own trace: from the click to the paint, with its phases.

use std::time::Duration;

use firstink_analysis::{Vantage, start_ms};
use firstink_core::{Field, Outcome, Record, Value};
use firstink_net::{BaseUrl, random_id};
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{KeyValue, any_value};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, Status};
use prost::Message;
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::sending::{Receiver, attribute, key_value, scope};

/// So many turns wait while the receiver is down. Later ones are dropped.
const MAX_WAITING: usize = 10_000;
const BATCH_SIZE: usize = 500;

/// The pause after a batch that was not full.
const BATCH_DELAY: Duration = Duration::from_secs(1);
const RETRY_DELAY: Duration = Duration::from_secs(5);

/// Each phase after the request's start, with the mark that ends it.
const PHASES: [(&str, Field); 3] = [
    ("waiting", Field::FirstTokenMs),
    ("reasoning", Field::FirstContentMs),
    ("render", Field::FirstPaintMs),
];

pub struct Forwarder(mpsc::Sender<Record>);

impl Forwarder {
    pub fn start(url: BaseUrl) -> Self {
        let (sender, turns) = mpsc::channel(MAX_WAITING);
        match Receiver::new(url) {
            Ok(receiver) => {
                tokio::spawn(keep_sending(receiver, turns));
            }
            Err(error) => tracing::error!(error, "no turns are forwarded"),
        }
        Self(sender)
    }

    /// The kit gives a span's id only for a trace that is sampled.
    pub fn add(&self, record: &Record) {
        let is_in_a_trace = [Field::SpanId, Field::ParentSpanId]
            .iter()
            .any(|&it| record.get(it).is_some());
        let is_a_turn = record.text(Field::Vantage) == Some(Vantage::Browser.name())
            && record.text(Field::Phase) != Some("background");
        if is_in_a_trace && is_a_turn {
            // The queue is full only while the receiver fails, and that is logged.
            let _ = self.0.try_send(record.clone());
        }
    }
}

async fn keep_sending(receiver: Receiver, mut waiting: mpsc::Receiver<Record>) {
    let mut turns = Vec::new();
    while waiting.recv_many(&mut turns, BATCH_SIZE).await > 0 {
        let body = request(&turns).encode_to_vec();
        while let Err(failure) = receiver.send("/v1/traces", body.clone()).await {
            tracing::warn!(
                error = failure.cause,
                turns = turns.len(),
                "cannot forward turns"
            );
            if !failure.is_retryable {
                break;
            }
            sleep(RETRY_DELAY).await;
        }
        if turns.len() < BATCH_SIZE {
            sleep(BATCH_DELAY).await;
        }
        turns.clear();
    }
}

fn request(turns: &[Record]) -> ExportTraceServiceRequest {
    let scoped = ScopeSpans {
        scope: Some(scope()),
        spans: turns.iter().filter_map(spans_of).flatten().collect(),
        ..Default::default()
    };
    let resource = Resource {
        attributes: vec![attribute("service.name", "firstink")],
        ..Default::default()
    };
    let resource_spans = vec![ResourceSpans {
        resource: Some(resource),
        scope_spans: vec![scoped],
        ..Default::default()
    }];
    ExportTraceServiceRequest { resource_spans }
}

/// If the kit began the trace, the turn's span gets the id that the back end knows as its parent's.
fn spans_of(record: &Record) -> Option<Vec<Span>> {
    let id = |field, length| decode_hex(record.text(field)?).filter(|id| id.len() == length);
    let new_id = || decode_hex(&random_id()[..16]).unwrap_or_default();
    let trace_id = id(Field::TraceId, 16)?;
    let turn_id = id(Field::SpanId, 8).unwrap_or_else(new_id);
    let request_ms = start_ms(record)?;
    let phase = |name: &str, from_ms: f64, to_ms: f64| Span {
        trace_id: trace_id.clone(),
        span_id: new_id(),
        parent_span_id: turn_id.clone(),
        name: name.into(),
        kind: SpanKind::Internal.into(),
        start_time_unix_nano: ((request_ms + from_ms) * 1e6) as u64,
        end_time_unix_nano: ((request_ms + to_ms) * 1e6) as u64,
        ..Default::default()
    };
    let lead_ms = record.number(Field::LeadMs).unwrap_or(0.0);
    let mut spans = Vec::new();
    if lead_ms > 0.0 {
        spans.push(phase("lead", -lead_ms, 0.0));
    }
    let mut at_ms = 0.0;
    for (name, mark) in PHASES {
        if let Some(mark_ms) = record.number(mark)
            && mark_ms > at_ms
        {
            // The first phase is the wait, whichever mark ends it.
            let name = if at_ms == 0.0 { "waiting" } else { name };
            spans.push(phase(name, at_ms, mark_ms));
            at_ms = mark_ms;
        }
    }
    // A person who saw no text has waited until the end.
    let end_ms = if at_ms > 0.0 {
        at_ms
    } else {
        record.number(Field::TotalMs)?
    };
    let has_failed = matches!(record.outcome(), Some(Outcome::Error | Outcome::Truncated));
    spans.push(Span {
        span_id: turn_id.clone(),
        parent_span_id: id(Field::ParentSpanId, 8).unwrap_or_default(),
        attributes: record.iter().filter_map(field_attribute).collect(),
        status: has_failed.then(|| Status {
            code: StatusCode::Error.into(),
            ..Default::default()
        }),
        ..phase("turn", -lead_ms, end_ms)
    });
    Some(spans)
}

fn field_attribute((field, value): (Field, &Value)) -> Option<KeyValue> {
    let name = format!("firstink.{}", field.name());
    match value {
        Value::Text(text) => Some(attribute(&name, text)),
        Value::Number(number) => Some(key_value(&name, any_value::Value::DoubleValue(*number))),
        _ => None,
    }
}

fn decode_hex(hex: &str) -> Option<Vec<u8>> {
    let byte = |start| u8::from_str_radix(hex.get(start..start + 2)?, 16).ok();
    (0..hex.len()).step_by(2).map(byte).collect()
}
