//! One request and its answer, timed.

use std::time::{Duration, Instant};

use firstink_core::{
    Channel, Ending, Field, Millis, Options, Outcome, Record, Timeline, Value, read_server_timing,
};
use firstink_net::{request_ids, unix_ms};
use http::{HeaderMap, Method, Request};
use http_body_util::BodyExt;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::connection::Connection;
use crate::connector::Stages;
use crate::failure::Failure;
use crate::pool::{LastUse, Pool};

/// How long a server gets to close a response after its last event.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

const MAX_KEPT_BYTES: usize = 8 << 20;

/// How to read an answer.
pub struct ReadOptions {
    /// True if the answer's text is kept.
    pub keeps_content: bool,
    /// The longest that the request may take.
    pub timeout: Duration,
    /// An answer that has more chunks of text than this is cut off.
    pub max_chunks: Option<u64>,
}

pub struct Answer {
    pub record: Record,
    /// The answer's text, if that was asked for. If the response is not a model's stream, this is its whole body.
    pub text: Vec<u8>,
    /// What went wrong on the way.
    pub cause: Option<String>,
}

struct Exchange {
    start: Instant,
    timeline: Timeline,
    /// The record's fields that the timeline does not measure.
    fields: Record,
    text: Vec<u8>,
    options: ReadOptions,
    expects_stream: bool,
    text_chunks: u64,
    /// True if the content type is JSON, which suggests that the server has ignored the request for a stream.
    is_json_response: bool,
    /// When the stream's last event arrived, or any bytes that followed it.
    ended_at: Option<Millis>,
}

/// A POST goes over a connection that is already open when the clock starts. A GET opens one of its
/// own while the clock runs, and has the stages of connecting in `spans`.
pub async fn exchange(
    pool: &Pool,
    request: Request<String>,
    options: ReadOptions,
    stop: &CancellationToken,
) -> Answer {
    let limit = options.timeout;
    let mut exchange = Exchange {
        start: Instant::now(),
        timeline: Timeline::new(Options::default()),
        fields: Record::default(),
        text: Vec::new(),
        options,
        expects_stream: request.method() == Method::POST,
        text_chunks: 0,
        is_json_response: false,
        ended_at: None,
    };
    exchange.fields.measure(Field::Time, unix_ms());
    let result = tokio::select! {
        biased;
        result = exchange.run(pool, request) => result,
        () = stop.cancelled() => Ok(Ending::Aborted),
        () = sleep(limit) => Err(Failure {
            kind: "timeout",
            cause: format!("no end after {limit:?}"),
        }),
    };
    match result {
        Ok(ending) => exchange.finish(ending, None),
        Err(failure) => exchange.finish(Ending::Failed, Some(failure)),
    }
}

impl Exchange {
    async fn run(&mut self, pool: &Pool, request: Request<String>) -> Result<Ending, Failure> {
        let mut connection = self.connect(pool, request.method()).await?;
        self.fields
            .set_entry(Field::Tags, "protocol", connection.protocol());
        let (head, mut body) = connection.send(request).await?.into_parts();
        self.read_head(self.now(), head.status.as_u16(), &head.headers);
        loop {
            let frame = match self.ended_at {
                None => body.frame().await,
                Some(_) => match timeout(CLOSE_TIMEOUT, body.frame()).await {
                    Ok(frame) => frame,
                    Err(_) => return Ok(Ending::Closed),
                },
            };
            let Some(frame) = frame else {
                let last_use = if self.timeline.is_model() {
                    LastUse::ModelStream
                } else {
                    LastUse::Other
                };
                pool.give_back(connection, last_use);
                return Ok(Ending::Closed);
            };
            if let Some(bytes) = frame?.data_ref() {
                self.read_body(self.now(), bytes);
            }
            if let Some(max_chunks) = self.options.max_chunks
                && self.text_chunks > max_chunks
            {
                return Ok(Ending::Aborted);
            }
        }
    }

    async fn connect(&mut self, pool: &Pool, method: &Method) -> Result<Connection, Failure> {
        if method == Method::POST {
            let connection = pool.take().await?;
            self.fields.measure(Field::Time, unix_ms());
            self.start = Instant::now();
            return Ok(connection);
        }
        let mut stages = Stages::since(self.start);
        let opened = pool.connector.open(&mut stages).await;
        self.fields.set(Field::Spans, Value::Spans(stages.spans));
        opened
    }

    fn read_head(&mut self, at: Millis, status: u16, headers: &HeaderMap) {
        let texts = |name| {
            headers
                .get_all(name)
                .into_iter()
                .filter_map(|value| value.to_str().ok())
        };
        self.fields.measure(Field::HeadersMs, Some(at.0));
        self.timeline.status(status);
        self.is_json_response =
            texts("content-type").any(|kind| kind.starts_with("application/json"));
        for line in texts("server-timing") {
            read_server_timing(line, &mut self.fields);
        }
        let request_id = request_ids(headers).next().unwrap_or_default();
        self.fields.set_text(Field::RequestId, request_id);
    }

    fn read_body(&mut self, at: Millis, bytes: &[u8]) {
        let was_model = self.timeline.is_model();
        self.timeline.chunk(at, bytes);
        let is_model = self.timeline.is_model();
        self.ended_at = self.timeline.has_ended().then_some(at);

        let content = self.timeline.latest(Channel::Content);
        let reasoning = self.timeline.latest(Channel::Reasoning);
        if !content.is_empty() || !reasoning.is_empty() {
            self.text_chunks += 1;
        }

        // Raw bytes are kept only until the response turns out to be a model's stream.
        if is_model && !was_model {
            self.text.clear();
        }
        if self.text.len() >= MAX_KEPT_BYTES {
            return;
        }
        if !is_model {
            self.text.extend(bytes);
        } else if self.options.keeps_content {
            self.text.extend(content.as_bytes());
        }
    }

    fn finish(mut self, ending: Ending, failure: Option<Failure>) -> Answer {
        self.timeline.close();
        let end = self.ended_at.unwrap_or(self.now());
        let mut record = self.timeline.record(end, ending);
        record.merge(&self.fields);
        // A failure after the stream's last event does not spoil the answer.
        let failure = match self.ended_at {
            Some(_) => None,
            None => failure,
        };
        let error_type = self.error_type(&record, ending, failure.as_ref());
        if let Some(error_type) = error_type {
            // For an HTTP error, the timeline has usually read a more exact type from the body.
            let keeps_own_type =
                error_type == "http" && record.outcome() != Some(Outcome::Completed);
            record.set_text(Field::Outcome, Outcome::Error.name());
            if !keeps_own_type {
                record.set_text(Field::ErrorType, error_type);
            }
        }
        if !self.expects_stream || error_type.is_some() {
            record.remove(Field::Missing);
        }
        Answer {
            record,
            text: self.text,
            cause: failure.map(|failure| failure.cause),
        }
    }

    /// Returns `None` if the outcome that the timeline has found stands.
    fn error_type(
        &self,
        record: &Record,
        ending: Ending,
        failure: Option<&Failure>,
    ) -> Option<&'static str> {
        let status = record.number(Field::Status);
        if matches!(status, Some(300.0..)) {
            return Some("http");
        }
        if let Some(failure) = failure {
            // A stream that broke off midway stays `truncated`, as at every vantage point.
            let broke_off = status.is_some() && failure.kind != "timeout";
            return if broke_off { None } else { Some(failure.kind) };
        }
        let ended_normally = ending == Ending::Closed && record.outcome() != Some(Outcome::Error);
        let events = record.number(Field::Events).unwrap_or(0.0);
        let is_single_document = self.is_json_response && events <= 1.0;
        let is_stream = self.timeline.is_model() && !is_single_document;
        if self.expects_stream && ended_normally && !is_stream {
            return Some("not_a_stream");
        }
        None
    }

    fn now(&self) -> Millis {
        Millis(self.start.elapsed().as_secs_f64() * 1000.0)
    }
}
