//! Times one request, and makes a record if it turns out to be a model's. The kit decides that by the same rules.

use std::sync::Arc;
use std::time::Instant;

use firstink_core::{
    Ending, Field, Millis, Options, Record, Timeline, Traceparent, collapse_ids,
    read_server_timing, route_label, traceparent_in_server_timing,
};
use firstink_net::{random_id, request_ids, unix_ms};
use http::{HeaderMap, Method, Request, Response, StatusCode, header};

use crate::decompress::Decompressor;
use crate::headers::{list, text};
use crate::model_routes::is_well_known_path;
use crate::state::Edge;

const STREAM_TYPES: &[&str] = &[
    "event-stream",
    "eventstream",
    "ndjson",
    "jsonl",
    "json-seq",
    "stream+json",
];
const AI_SDK_HEADERS: &[&str] = &["x-vercel-ai-ui-message-stream", "x-vercel-ai-data-stream"];

/// A watch makes its record when it is dropped. A drop before [`Watch::end`] means that the client left.
pub struct Watch {
    edge: Arc<Edge>,
    start: Instant,
    /// The record's fields that the timeline does not measure.
    fields: Record,
    /// True if the request is known to be a model's, and so gets a record whatever the response is.
    is_known: bool,
    /// True if `--match` names the path. Then even a mere acknowledgement gets a record.
    is_matched: bool,
    /// The path without its ids, which the edge remembers if the response is a model's stream.
    route: String,
    is_post: bool,
    timeline: Option<Box<Timeline>>,
    decompressor: Option<Decompressor>,
    ending: Option<Ending>,
}

impl Watch {
    pub fn start<B>(edge: &Arc<Edge>, request: &Request<B>, id: &str) -> Self {
        let start = Instant::now();
        let path = request.uri().path();
        let is_post = request.method() == Method::POST;
        let route = collapse_ids(path);
        let mut fields = Record::default();
        let is_model_path = is_well_known_path(path) || edge.model_routes.contains(&route);
        let is_matched = edge.settings.matches.iter().any(|text| path.contains(text))
            && request.method() != Method::OPTIONS;
        fields.measure(Field::Time, unix_ms());
        fields.set_text(Field::RequestId, id);
        if let Some(parent) = Traceparent::parse(text(request.headers(), "traceparent")) {
            fields.set_text(Field::TraceId, parent.trace_id);
            fields.set_text(Field::ParentSpanId, parent.span_id);
        }
        fields.set_text(Field::Route, &route_label(path));
        let is_known = (is_post && is_model_path) || is_matched;
        Self {
            edge: edge.clone(),
            start,
            fields,
            route,
            is_known,
            is_matched,
            is_post,
            timeline: None,
            decompressor: None,
            ending: None,
        }
    }

    /// Notes that the upstream gave no response.
    pub fn fail(&mut self, status: StatusCode, kind: &str) {
        self.timeline().status(status.as_u16());
        self.fields.set_text(Field::ErrorType, kind);
        self.ending = Some(Ending::Failed);
    }

    /// Takes the response's head. Returns `None` if its body need not be read.
    pub fn respond<B>(mut self, response: &Response<B>) -> Option<Self> {
        let headers = response.headers();
        let status = response.status();
        let content_type = text(headers, header::CONTENT_TYPE).to_ascii_lowercase();
        if AI_SDK_HEADERS
            .iter()
            .any(|name| headers.contains_key(*name))
        {
            self.is_known = true;
        }
        // The request after a redirect is the one to time.
        if status.is_redirection() || status.is_informational() {
            self.is_known = false;
        }
        let is_stream = STREAM_TYPES.iter().any(|kind| content_type.contains(kind));
        if !self.is_known && !is_stream {
            return None;
        }
        self.fields
            .measure(Field::HeadersMs, Some(self.at(Instant::now()).0));
        self.read_timings_and_ids(headers);
        self.decompressor = Decompressor::of(headers);

        self.timeline().status(status.as_u16());
        let is_text =
            content_type.starts_with("text/plain") || content_type.starts_with("text/event-stream");
        if self.is_known && status.is_success() && is_text {
            self.timeline().accept_plain_text(&content_type);
        }
        if self.decompressor.is_none() {
            self.timeline().give_up("encoding");
        }
        Some(self)
    }

    fn read_timings_and_ids(&mut self, headers: &HeaderMap) {
        let mut reported = Record::default();
        let server_timing = list(headers, "server-timing").collect::<Vec<_>>().join(",");
        read_server_timing(&server_timing, &mut reported);
        let in_server_timing = traceparent_in_server_timing(&server_timing);
        let traceparents = [text(headers, "traceresponse"), &in_server_timing];
        if let Some(trace) = traceparents.into_iter().find_map(Traceparent::parse) {
            reported.set_text(Field::TraceId, trace.trace_id);
        }

        let own_id = self.fields.text(Field::RequestId);
        let upstream_id = request_ids(headers)
            .chain(reported.text(Field::RequestId))
            .find(|&id| !id.is_empty() && Some(id) != own_id);
        self.fields
            .set_text(Field::UpstreamId, upstream_id.unwrap_or_default());

        // What the edge has seen itself overrides what the upstream reports.
        reported.merge(&self.fields);
        self.fields = reported;
    }

    /// Returns `None` once the stream has turned out not to be a model's.
    pub fn read(mut self, now: Instant, bytes: &[u8]) -> Option<Self> {
        let at = self.at(now);
        let (Some(timeline), Some(decompressor)) = (&mut self.timeline, &mut self.decompressor)
        else {
            return Some(self);
        };
        match decompressor.decompress(bytes) {
            Ok(bytes) => timeline.chunk(at, &bytes),
            Err(_) => timeline.give_up("encoding"),
        }
        if timeline.has_given_up() {
            self.decompressor = None;
            if !self.is_known && !timeline.is_model() {
                return None;
            }
        }
        Some(self)
    }

    /// Keeps the times that are known so far. The record gives `reason` for the others.
    pub fn stop_timing(&mut self, reason: &'static str) {
        self.timeline().give_up(reason);
        self.decompressor = None;
    }

    pub fn end(mut self, ending: Ending) {
        self.ending = Some(ending);
    }

    fn timeline(&mut self) -> &mut Timeline {
        self.timeline.get_or_insert_with(|| {
            let mut options = Options::default();
            options.dialect = self.edge.settings.dialect.clone();
            Box::new(Timeline::new(options))
        })
    }

    fn at(&self, now: Instant) -> Millis {
        Millis((now - self.start).as_secs_f64() * 1000.0)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let at = self.at(Instant::now());
        let edge = self.edge.clone();
        if self.timeline.is_none() && !self.is_known {
            return;
        }
        let ending = match self.ending {
            Some(ending) => ending,
            None if edge.shutdown.is_cut_off() => Ending::Failed,
            None => Ending::Aborted,
        };
        if !self.is_matched && self.timeline().is_acknowledgement() {
            return;
        }
        let timeline = self.timeline();
        timeline.close();
        let mut record = timeline.record(at, ending);
        let is_model = timeline.is_model();
        if is_model && self.is_post {
            edge.model_routes.add(&self.route);
        }
        if is_model || self.is_known {
            record.merge(&self.fields);
            record.merge(&edge.settings.labels);
            record.set_text(Field::Id, &random_id());
            record.set_text(Field::Vantage, "edge");
            edge.outbox.add(&record);
        }
    }
}
