//! One request and its answer, timed.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use firstink_core::{
    Channel, Ending, Field, Millis, Options, Outcome, Record, Timeline, Value, read_server_timing,
};
use firstink_net::{request_ids, unix_ms};
use http::{HeaderMap, Method, Request};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::connection::{Failure, Pool};
use crate::race::race;
use crate::wire::{Reader, encode};

/// How long a server gets to close a response after its last event.
const CLOSE_WITHIN: Duration = Duration::from_secs(2);

const MAX_KEPT_BYTES: usize = 8 << 20;

thread_local! {
    /// The body's part of the latest read.
    static BODY: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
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
    keeps_content: bool,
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
    keeps_content: bool,
    limit: Duration,
    stop: &CancellationToken,
) -> Answer {
    let (start, timeline, is_post) = (
        Instant::now(),
        Timeline::new(Options::default()),
        request.method() == Method::POST,
    );
    let mut it = Exchange {
        start,
        timeline,
        facts: Record::default(),
        text: Vec::new(),
        keeps_content,
        is_one_document: false,
        ended: None,
    };
    it.facts.measure(Field::Time, unix_ms());
    let work = async {
        it.run(pool, request).await.map_or_else(
            |failure| (Ending::Failed, Some(failure)),
            |()| (Ending::Closed, None),
        )
    };
    let cut_off = async {
        match timeout(limit, stop.cancelled()).await {
            Ok(()) => (Ending::Aborted, None),
            Err(_) => (
                Ending::Failed,
                Some(Failure {
                    kind: "timeout",
                    cause: format!("no end after {limit:?}"),
                }),
            ),
        }
    };
    let (ending, failure) = race(work, cut_off).await;
    it.finish(ending, failure, is_post)
}

impl Exchange {
    async fn run(&mut self, pool: &Pool, request: Request<String>) -> Result<(), Failure> {
        let bytes = encode(&request);
        let mut connection = if request.method() == Method::POST {
            let connection = pool.take().await?;
            self.facts.measure(Field::Time, unix_ms());
            self.start = Instant::now();
            connection
        } else {
            let mut stages = Vec::new();
            let opened = pool.open(self.start, &mut stages).await;
            self.facts.set(Field::Spans, Value::Spans(stages));
            opened?
        };
        // A server may refuse a request, and close, before it has all of it. Its answer says more than that error.
        let (sent, mut reader) = (connection.send(&bytes).await, Reader::default());
        drop(bytes);
        while !reader.is_done() {
            let has_ended = self.ended.is_some();
            let next = connection
                .read(|bytes| BODY.with_borrow_mut(|body| self.read(&mut reader, bytes, body)));
            let Ok(read) = (if has_ended {
                timeout(CLOSE_WITHIN, next).await
            } else {
                Ok(next.await)
            }) else {
                break;
            };
            read.map_err(Failure::of("network"))?
                .map_err(|cause| Failure {
                    kind: "network",
                    cause: cause.into(),
                })?;
        }
        if sent.is_ok() && reader.leaves_it_open() {
            pool.give_back(connection, self.timeline.is_model());
        }
        Ok(())
    }

    fn read(
        &mut self,
        reader: &mut Reader,
        bytes: &[u8],
        body: &mut Vec<u8>,
    ) -> Result<(), &'static str> {
        body.clear();
        let (at, result) = (self.now(), reader.push(bytes, body));
        if let Some(head) = reader.head.take() {
            self.take_head(at, head.0, &head.1);
        }
        if !body.is_empty() {
            self.take_body(at, body);
        }
        result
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
        let kept = match (self.timeline.is_model(), self.keeps_content) {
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
