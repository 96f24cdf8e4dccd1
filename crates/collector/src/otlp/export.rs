//! Sorts the spans of one export into model calls and other spans.

use std::collections::HashMap;

use firstink_core::{Record, SpanKind, tenths};

use super::call;
use super::first_chunk::first_chunk_ms;
use super::name::name_of;
use super::role::Role;
use super::span::{Span, is_code};
use super::waiting::TraceSpans;

const MAX_BRANCH_BYTES: usize = 64;

/// All that is kept of an export.
#[derive(Default)]
pub struct Export {
    /// A record for each model call, or why it makes none.
    pub calls: Vec<Result<Record, String>>,
    /// The spans by their trace.
    pub traces: HashMap<String, TraceSpans>,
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
        // A model server's span need not wait, since its record holds all that we keep of it.
        if !matches!(role, Role::Noise | Role::ModelServer) && span.check().is_ok() {
            let trace = self.traces.entry(span.trace_id.clone()).or_default();
            trace.spans.push(waterfall_span(span, role));
            if trace.tenant.is_none() {
                trace.tenant = span.text(&["firstink.tenant"]).map(str::to_owned);
            }
        }
    }
}

fn unknown_operation(span: &Span) -> String {
    let operation = span.operation().filter(|it| is_code(it)).unwrap_or("?");
    format!(
        "a span names a model, and its gen_ai.operation.name is {operation}; that of a model call is such as chat"
    )
}

/// A span as the waterfall needs it, with its times in Unix ms.
fn waterfall_span(span: &Span, role: Role) -> firstink_core::Span {
    let branch = span.attributes.get("firstink.branch");
    let branch = branch.map(|value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    });
    let status = span.number(&["http.response.status_code", "http.status_code"]);
    let is_refused = role == Role::HttpClient && status >= Some(400.0);
    let chunk_ms = match role {
        Role::Call => first_chunk_ms(span).unwrap_or(None),
        _ => None,
    };
    firstink_core::Span {
        name: name_of(span, role),
        start_ms: span.start_ms(),
        end_ms: span.start_ms() + span.duration_ms(),
        branch: branch.map(|text| text[..text.floor_char_boundary(MAX_BRANCH_BYTES)].to_owned()),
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
