//! One request with its response, or one socket. An answer has a connection of its own, or shares one
//! with the answers before and after it.

use firstink_core::Ending;

use crate::exchange::Exchange;

/// A response that is no stream and longer than this is a download, and is not read.
const MAX_DOCUMENT_BYTES: usize = 1_000_000;

/// Content types, or their beginnings, that hold no answer.
const NO_ANSWER: [&str; 11] = [
    "image/",
    "audio/",
    "video/",
    "font/",
    "text/css",
    "text/csv",
    "text/javascript",
    "application/javascript",
    "application/pdf",
    "application/wasm",
    "application/zip",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Transport {
    /// A request that only fetches, by fetch, XMLHttpRequest or EventSource.
    Get,
    /// A request with any other method.
    Post,
    Socket,
    /// The app reports the answer itself.
    ByHand,
}

/// Why a request is measured.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Standing {
    /// It counts only if it streams an answer.
    Unknown,
    /// It goes to a model's path, so failures count too.
    Known,
    /// The app asked for it, so it counts whatever it answers.
    Matched,
}

#[derive(Clone)]
pub struct Connection {
    pub id: u32,
    pub exchange: Exchange,
    pub route: String,
    pub transport: Transport,
    pub standing: Standing,
    /// The turn in which it began. A connection that was made for no one question has none.
    pub turn: Option<u32>,
    pub start_at: f64,
    pub headers_at: Option<f64>,
    pub first_chunk_at: Option<f64>,
    pub end: Option<(f64, Ending)>,
    /// It is a socket, or its headers announce a stream.
    pub is_stream: bool,
    /// It delivers events that can be read from any point on, so it may carry the answers of later turns.
    pub carries_events: bool,
    /// Its body may hold the text of an answer.
    pub is_searchable: bool,
    /// The app wants it left alone.
    pub is_ignored: bool,
    /// When the latest answer on it ended.
    pub free_since: f64,
    /// An answer on it has had its dialect's end.
    pub has_dialect_ends: bool,
    bytes_read: usize,
}

impl Connection {
    pub fn new(id: u32, at: f64, exchange: &Exchange) -> Self {
        let transport = match exchange.method().as_deref() {
            None => Transport::ByHand,
            Some("GET") => Transport::Get,
            Some("SOCKET") => Transport::Socket,
            Some(_) => Transport::Post,
        };
        let standing = if exchange.is_matched() == Some(true) {
            Standing::Matched
        } else if exchange.is_known() {
            Standing::Known
        } else {
            Standing::Unknown
        };
        let is_shared = exchange.is_shared();
        Self {
            id,
            exchange: exchange.clone(),
            route: exchange.route(),
            transport,
            standing,
            turn: None,
            start_at: at,
            headers_at: None,
            first_chunk_at: None,
            end: None,
            is_stream: is_shared,
            carries_events: is_shared,
            is_searchable: is_shared,
            is_ignored: exchange.is_ignored(),
            free_since: at,
            has_dialect_ends: false,
            bytes_read: 0,
        }
    }

    /// The response's headers have come.
    pub fn take_head(&mut self, at: f64) {
        let content_type = self.exchange.header("content-type");
        let is_media = NO_ANSWER.iter().any(|kind| content_type.starts_with(kind));
        let is_download = self
            .length()
            .is_some_and(|bytes| bytes > MAX_DOCUMENT_BYTES)
            || self
                .exchange
                .header("content-disposition")
                .starts_with("attachment");
        let is_accepted = !self.exchange.is_refused();
        self.headers_at = Some(at);
        self.is_stream = is_accepted && self.exchange.is_stream() && !is_download;
        self.carries_events = self.is_stream && content_type.starts_with("text/event-stream");
        self.is_searchable = is_accepted && !is_media && !is_download;
        if self.exchange.is_known() && self.standing == Standing::Unknown {
            self.standing = Standing::Known;
        }
        // A React server action is posted to the page's own path, and its rows only resemble a dialect.
        if content_type.starts_with("text/x-component") {
            self.standing = Standing::Unknown;
        }
    }

    /// Whether it is known to be a model's before anything has come.
    pub fn is_expected(&self) -> bool {
        self.standing > Standing::Unknown
    }

    pub fn take_chunk(&mut self, at: f64, bytes: usize) {
        self.first_chunk_at.get_or_insert(at);
        self.bytes_read = self.bytes_read.saturating_add(bytes);
        self.is_searchable &= self.is_stream || self.bytes_read <= MAX_DOCUMENT_BYTES;
    }

    /// Whether the response was complete when its headers were sent, as far as those tell.
    pub fn is_whole(&self) -> bool {
        let content_type = self.exchange.header("content-type");
        self.length().is_some() || content_type.starts_with("application/json")
    }

    /// When the request was refused, or the connection was lost.
    pub fn failed_at(&self) -> Option<f64> {
        match self.end {
            _ if self.exchange.is_refused() => self.headers_at,
            Some((at, Ending::Failed | Ending::TimedOut)) => Some(at),
            Some((at, Ending::Closed)) if self.transport == Transport::Socket => Some(at),
            _ => None,
        }
    }

    fn length(&self) -> Option<usize> {
        self.exchange.header("content-length").parse().ok()
    }
}
