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
use crate::pool::Pool;

/// How long a server gets to close a response after its last event.
const CLOSE_WITHIN: Duration = Duration::from_secs(2);

const MAX_KEPT_BYTES: usize = 8 << 20;

/// How to read an answer.
pub struct Reading {
    /// Keep the answer's text.
    pub keeps_content: bool,
    /// The longest that the request may take.
    pub timeout: Duration,
    /// An answer that has more chunks of text than this is cut off.
    pub max_chunks: Option<u64>,
}

pub struct Answer {
    pub record: Record,
    /// The answer's text, where that was asked for. Of a refusal or of what is no stream, the whole body.
    pub text: Vec<u8>,
    /// What went wrong on the way.
    pub cause: Option<String>,
}

struct Exchange {
    start: Instant,
    timeline: Timeline,
    facts: Record,
    text: Vec<u8>,
    reading: Reading,
    chunks_of_text: u64,
    /// The server has passed over the wish for a stream.
    is_one_document: bool,
    /// When the dialect's end, or the last bytes after it, came.
    ended: Option<Millis>,
}

/// A POST goes over a connection that is already open when the clock starts. A GET opens one of its
/// own, on the clock, and has the stages of that in `spans`.
pub async fn exchange(
    pool: &Pool,
    request: Request<String>,
    reading: Reading,
    stop: &CancellationToken,
) -> Answer {
    let limit = reading.timeout;
    let wants_stream = request.method() == Method::POST;
    let mut exchange = Exchange {
        start: Instant::now(),
        timeline: Timeline::new(Options::default()),
        facts: Record::default(),
        text: Vec::new(),
        reading,
        chunks_of_text: 0,
        is_one_document: false,
        ended: None,
    };
    exchange.facts.measure(Field::Time, unix_ms());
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
        Ok(ending) => exchange.finish(ending, None, wants_stream),
        Err(failure) => exchange.finish(Ending::Failed, Some(failure), wants_stream),
    }
}

impl Exchange {
    async fn run(&mut self, pool: &Pool, request: Request<String>) -> Result<Ending, Failure> {
        let mut connection = self.connect(pool, request.method()).await?;
        self.facts
            .set_entry(Field::Tags, "protocol", connection.protocol());
        let (head, mut body) = connection.send(request).await?.into_parts();
        self.take_head(self.now(), head.status.as_u16(), &head.headers);
        loop {
            let frame = match self.ended {
                None => body.frame().await,
                Some(_) => match timeout(CLOSE_WITHIN, body.frame()).await {
                    Ok(frame) => frame,
                    Err(_) => return Ok(Ending::Closed),
                },
            };
            let Some(frame) = frame else {
                pool.give_back(connection, self.timeline.is_model());
                return Ok(Ending::Closed);
            };
            if let Some(bytes) = frame?.data_ref() {
                self.take_body(self.now(), bytes);
            }
            if self
                .reading
                .max_chunks
                .is_some_and(|most| self.chunks_of_text > most)
            {
                return Ok(Ending::Aborted);
            }
        }
    }

    async fn connect(&mut self, pool: &Pool, method: &Method) -> Result<Connection, Failure> {
        if method == Method::POST {
            let connection = pool.take().await?;
            self.facts.measure(Field::Time, unix_ms());
            self.start = Instant::now();
            return Ok(connection);
        }
        let mut stages = Stages::since(self.start);
        let opened = pool.connector.open(&mut stages).await;
        self.facts.set(Field::Spans, Value::Spans(stages.spans));
        opened
    }

    fn take_head(&mut self, at: Millis, status: u16, headers: &HeaderMap) {
        let texts = |name| {
            headers
                .get_all(name)
                .into_iter()
                .filter_map(|value| value.to_str().ok())
        };
        self.facts.measure(Field::HeadersMs, Some(at.0));
        self.timeline.status(status);
        self.is_one_document =
            texts("content-type").any(|kind| kind.starts_with("application/json"));
        texts("server-timing").for_each(|line| read_server_timing(line, &mut self.facts));
        self.facts.set_text(
            Field::RequestId,
            request_ids(headers).next().unwrap_or_default(),
        );
    }

    fn take_body(&mut self, at: Millis, bytes: &[u8]) {
        let was_model = self.timeline.is_model();
        self.timeline.chunk(at, bytes);
        self.ended = self.timeline.has_ended().then_some(at);
        let has_text = |channel| !self.timeline.latest(channel).is_empty();
        self.chunks_of_text +=
            u64::from(has_text(Channel::Content) || has_text(Channel::Reasoning));
        let kept = match (self.timeline.is_model(), self.reading.keeps_content) {
            (false, _) => bytes,
            (true, true) => self.timeline.latest(Channel::Content).as_bytes(),
            (true, false) => &[],
        };
        if self.timeline.is_model() && !was_model {
            self.text.clear();
        }
        if self.text.len() < MAX_KEPT_BYTES {
            self.text.extend(kept);
        }
    }

    fn finish(mut self, ending: Ending, failure: Option<Failure>, wants_stream: bool) -> Answer {
        self.timeline.close();
        let mut record = self
            .timeline
            .record(self.ended.unwrap_or(self.now()), ending);
        record.merge(&self.facts);
        let failure = failure.filter(|_| self.ended.is_none());
        let is_whole = record.outcome() == Some(Outcome::Completed);
        let kind = match (&failure, record.number(Field::Status)) {
            (_, Some(300.0..)) => Some("http"),
            // A stream that broke off midway stays `truncated`, as at every vantage point.
            (Some(failure), status) if failure.kind == "timeout" || status.is_none() => {
                Some(failure.kind)
            }
            (None, _)
                if wants_stream
                    && ending == Ending::Closed
                    && record.outcome() != Some(Outcome::Error) =>
            {
                let is_stream = self.timeline.is_model()
                    && !(self.is_one_document && record.number(Field::Events) <= Some(1.0));
                (!is_stream).then_some("not_a_stream")
            }
            _ => None,
        };
        if let Some(kind) = kind {
            record.set_text(Field::Outcome, Outcome::Error.name());
            if kind != "http" || is_whole {
                record.set_text(Field::ErrorType, kind);
            }
        }
        if !wants_stream || kind.is_some() {
            record.remove(Field::Missing);
        }
        Answer {
            record,
            text: self.text,
            cause: failure.map(|failure| failure.cause),
        }
    }

    fn now(&self) -> Millis {
        Millis(self.start.elapsed().as_secs_f64() * 1000.0)
    }
}
