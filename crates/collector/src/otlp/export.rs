//! Takes the spans of one export, however it came.

use std::collections::HashMap;
use std::net::IpAddr;

use firstink_core::{Record, SpanKind, tenths};

use super::first_chunk::first_chunk_ms;
use super::name::name_of;
use super::role::Role;
use super::span::{Span, is_code};
use super::waiting::Held;
use super::{call, traces};
use crate::arrivals::Unreadable;
use crate::health::Rejection;
use crate::ingest::{store, unreadable};
use crate::metrics::now_ms;
use crate::{Collector, Refusal};

/// All that is kept of an export.
#[derive(Default)]
pub struct Export {
    /// A record for each model call, or why it makes none.
    calls: Vec<Result<Record, String>>,
    /// The spans by their trace.
    traces: HashMap<String, Held>,
}

impl Export {
    pub fn of(spans: &[Span]) -> Self {
        let mut export = Self::default();
        for span in spans {
            export.add(span);
        }
        export
    }

    fn add(&mut self, span: &Span) {
        let role = Role::of(span);
        match role {
            Role::Call | Role::ModelServer => self
                .calls
                .push(span.check().map(|()| call::record(span, role))),
            Role::UnknownCall => self.calls.push(Err(unknown_operation(span))),
            _ => {}
        }
        // A model server's span is whole in its record.
        if !matches!(role, Role::Noise | Role::ModelServer) && span.check().is_ok() {
            let held = self.traces.entry(span.trace_id.clone()).or_default();
            held.spans.push(node(span, role));
            let tenant = span.text(&["firstink.tenant"]).map(str::to_owned);
            held.tenant = held.tenant.take().or(tenant);
        }
    }

    /// Returns once the calls, and the spans of traces that have a record, are on disk.
    pub async fn store(
        self,
        collector: &Collector,
        sender: Option<IpAddr>,
    ) -> Result<Option<Unreadable>, Refusal> {
        let mut wanted = Vec::new();
        for (trace, held) in self.traces {
            let mut waiting = collector.traces.waiting();
            waiting.hold(&trace, held, now_ms());
            if waiting.is_wanted(&trace) {
                wanted.push(trace);
            }
        }
        let calls = self.calls.into_iter();
        let calls = calls.map(|call| call.map_err(|error| (Rejection::Invalid, error)));
        let stored = store(collector, &collector.servers, sender, calls.collect()).await;
        let released = traces::release(collector, wanted).await;
        collector.traces.waiting().make_room();
        let receipt = stored?;
        released?;
        let unreadable = unreadable(&receipt);
        if let Some(Unreadable { count, cause }) = &unreadable {
            collector.traces.count_unreadable(*count);
            tracing::warn!(count, error = cause, "spans of model calls cannot be read");
        }
        Ok(unreadable)
    }
}

fn unknown_operation(span: &Span) -> String {
    let operation = span.operation().filter(|it| is_code(it)).unwrap_or("?");
    format!(
        "a span names a model, and its gen_ai.operation.name is {operation}; that of a model call is such as chat"
    )
}

/// A span as the waterfall needs it, with its times in Unix ms.
fn node(span: &Span, role: Role) -> firstink_core::Span {
    let branch = span.attributes.get("firstink.branch");
    let branch = branch.map(|value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    });
    let status = span.number(&["http.response.status_code", "http.status_code"]);
    let is_refused = role == Role::HttpClient && status >= Some(400.0);
    let chunk_ms = (role == Role::Call)
        .then(|| first_chunk_ms(span).ok()?)
        .flatten();
    firstink_core::Span {
        name: name_of(span, role),
        start_ms: span.start_ms(),
        end_ms: span.start_ms() + span.ms(),
        branch: branch.map(|text| text[..text.floor_char_boundary(64)].to_owned()),
        id: Some(span.id.clone()),
        parent: span.parent().map(str::to_owned),
        kind: match role {
            Role::Server => Some(SpanKind::Server),
            Role::HttpClient => Some(SpanKind::Client),
            Role::Call => Some(SpanKind::Call),
            Role::Tool => Some(SpanKind::Tool),
            _ => None,
        },
        failed: span.has_failed || is_refused || span.has_any(&["error.type"]),
        first_chunk_ms: chunk_ms.map(tenths),
    }
}
