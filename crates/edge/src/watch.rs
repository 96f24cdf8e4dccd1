//! Times one request, and makes a record if it turns out to be a model's. The rules for that are the kit's.

use std::collections::HashSet;
use std::sync::{Arc, RwLock};
use std::time::Instant;

use firstink_core::{
    Ending, Field, Millis, Options, Record, Timeline, Traceparent, collapse_ids,
    read_server_timing, route_label, traceparent_in_server_timing,
};
use firstink_net::{random_id, request_ids, unix_ms};
use http::{Method, Request, Response, StatusCode, header};

use crate::Edge;
use crate::headers::{list, text};
use crate::unpack::Unpacker;

/// How the well-known model paths end.
const MODEL_PATHS: &[&str] = &[
    "/completions",
    "/v1/responses",
    "/v1/messages",
    "/v1/chat",
    "/v2/chat",
    "/api/chat",
    "/api/generate",
    "streamGenerateContent",
    "converse-stream",
    "response-stream",
    "/runs/stream",
];

const STREAM_TYPES: &[&str] = &[
    "event-stream",
    "eventstream",
    "ndjson",
    "jsonl",
    "json-seq",
    "stream+json",
];
const AI_SDK_HEADERS: &[&str] = &["x-vercel-ai-ui-message-stream", "x-vercel-ai-data-stream"];

const MAX_ROUTES: usize = 1_000;

/// The routes that have streamed an answer, so that their failures make records too.
#[derive(Default)]
pub struct ModelRoutes(RwLock<HashSet<String>>);

impl ModelRoutes {
    fn has(&self, route: &str) -> bool {
        self.0.read().is_ok_and(|routes| routes.contains(route))
    }

    fn add(&self, route: &str) {
        if !self.has(route)
            && let Ok(mut routes) = self.0.write()
            && routes.len() < MAX_ROUTES
        {
            routes.insert(route.into());
        }
    }
}

/// Dropping it before its end means that the client left.
pub struct Watch {
    edge: Arc<Edge>,
    start: Instant,
    facts: Record,
    /// It makes a record whatever it answers.
    is_known: bool,
    /// It was asked for with `--match`, so even an acknowledgement makes one.
    is_matched: bool,
    /// What the edge remembers the path by, if it streams an answer.
    route: String,
    is_post: bool,
    timeline: Option<Box<Timeline>>,
    unpacker: Option<Unpacker>,
    ending: Option<Ending>,
}

impl Watch {
    pub fn start<B>(edge: &Arc<Edge>, request: &Request<B>, id: &str) -> Self {
        let (start, path, is_post) = (
            Instant::now(),
            request.uri().path(),
            request.method() == Method::POST,
        );
        let route = collapse_ids(path);
        let mut facts = Record::default();
        let is_model_path =
            MODEL_PATHS.iter().any(|end| path.ends_with(end)) || edge.model_routes.has(&route);
        let is_matched = edge.settings.matches.iter().any(|text| path.contains(text))
            && request.method() != Method::OPTIONS;
        facts.measure(Field::Time, unix_ms());
        facts.set_text(Field::RequestId, id);
        if let Some(parent) = Traceparent::parse(text(request.headers(), "traceparent")) {
            facts.set_text(Field::TraceId, parent.trace_id);
            facts.set_text(Field::ParentSpanId, parent.span_id);
        }
        facts.set_text(Field::Route, &route_label(path));
        let is_known = (is_post && is_model_path) || is_matched;
        Self {
            edge: edge.clone(),
            start,
            facts,
            route,
            is_known,
            is_matched,
            is_post,
            timeline: None,
            unpacker: None,
            ending: None,
        }
    }

    /// The upstream gave no response.
    pub fn fail(&mut self, status: StatusCode, kind: &str) {
        self.timeline().status(status.as_u16());
        self.facts.set_text(Field::ErrorType, kind);
        self.ending = Some(Ending::Failed);
    }

    /// `None` if the body is of no interest.
    pub fn respond<B>(mut self, response: &Response<B>) -> Option<Self> {
        let (headers, status) = (response.headers(), response.status());
        let content_type = text(headers, header::CONTENT_TYPE).to_ascii_lowercase();
        self.is_known |= AI_SDK_HEADERS
            .iter()
            .any(|name| headers.contains_key(*name));
        // The request after a redirect is the one to time.
        self.is_known &= !status.is_redirection() && !status.is_informational();
        if !self.is_known && !STREAM_TYPES.iter().any(|kind| content_type.contains(kind)) {
            return None;
        }
        self.facts
            .measure(Field::HeadersMs, Some(self.at(Instant::now()).0));
        let mut timings = Record::default();
        let timing = list(headers, "server-timing").collect::<Vec<_>>().join(",");
        read_server_timing(&timing, &mut timings);
        let in_timing = traceparent_in_server_timing(&timing);
        let named = [text(headers, "traceresponse"), &in_timing];
        if let Some(trace) = named.into_iter().find_map(Traceparent::parse) {
            timings.set_text(Field::TraceId, trace.trace_id);
        }
        let theirs = request_ids(headers).chain(timings.text(Field::RequestId));
        let theirs = theirs
            .filter(|id| !id.is_empty())
            .find(|id| Some(*id) != self.facts.text(Field::RequestId));
        self.facts
            .set_text(Field::UpstreamId, theirs.unwrap_or_default());
        timings.merge(&self.facts);
        (self.facts, self.unpacker) = (timings, Unpacker::of(headers));

        let (is_known, is_readable) = (self.is_known, self.unpacker.is_some());
        let timeline = self.timeline();
        timeline.status(status.as_u16());
        if is_known
            && status.is_success()
            && ["text/plain", "text/event-stream"]
                .iter()
                .any(|kind| content_type.starts_with(kind))
        {
            timeline.accept_plain_text(&content_type);
        }
        if !is_readable {
            timeline.give_up("encoding");
        }
        Some(self)
    }

    /// `None` once the stream has shown that it is no model's.
    pub fn read(mut self, now: Instant, bytes: &[u8]) -> Option<Self> {
        let at = self.at(now);
        let (Some(timeline), Some(unpacker)) = (&mut self.timeline, &mut self.unpacker) else {
            return Some(self);
        };
        match unpacker.unpack(bytes) {
            Ok(bytes) => timeline.chunk(at, &bytes),
            Err(_) => timeline.give_up("encoding"),
        }
        if timeline.has_given_up() {
            self.unpacker = None;
            return (self.is_known || timeline.is_model()).then_some(self);
        }
        Some(self)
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
        let (at, edge) = (self.at(Instant::now()), self.edge.clone());
        if self.timeline.is_none() && !self.is_known {
            return;
        }
        let ending = self.ending.unwrap_or(if edge.lifetime.is_cut_off() {
            Ending::Failed
        } else {
            Ending::Aborted
        });
        if !self.is_matched && self.timeline().is_acknowledgement() {
            return;
        }
        let timeline = self.timeline();
        timeline.close();
        let (mut record, is_model) = (timeline.record(at, ending), timeline.is_model());
        if is_model && self.is_post {
            edge.model_routes.add(&self.route);
        }
        if is_model || self.is_known {
            record.merge(&self.facts);
            record.merge(&edge.settings.labels);
            record.set_text(Field::Id, &random_id());
            record.set_text(Field::Vantage, "edge");
            edge.outbox.add(&record);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_model_paths_are_the_kits() {
        let pattern = include_str!("../../web/js/tap/hub.js")
            .split_once("MODEL_PATH =")
            .unwrap()
            .1
            .lines()
            .nth(1)
            .unwrap();
        assert_eq!(pattern.matches('|').count() + 1, super::MODEL_PATHS.len());
        for word in super::MODEL_PATHS
            .iter()
            .flat_map(|path| path.split(['/', '-']))
        {
            assert!(pattern.contains(word), "{word}");
        }
    }
}
