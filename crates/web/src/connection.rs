//! One request with its response, or one socket. An answer has a connection of its own, or shares one
//! with the answers before and after it.

use firstink_core::Ending;

use crate::exchange::Exchange;

/// A response that is no stream and longer than this is a download, and is not read.
const MAX_DOCUMENT_BYTES: usize = 1_000_000;

/// Content types, or their beginnings, that hold no answer.
const NON_ANSWER_TYPES: [&str; 11] = [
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

/// How sure the kit is that a request is a model's, from least to most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Certainty {
    /// The request counts only if it streams an answer.
    Unknown,
    /// The request goes to a model's path, so its failures count too.
    Known,
    /// The app asked to have the request measured, so it counts whatever the response is.
    Matched,
}

#[derive(Clone)]
pub struct Connection {
    pub id: u32,
    pub exchange: Exchange,
    pub route: String,
    pub transport: Transport,
    pub certainty: Certainty,
    /// The turn in which the connection began. A shared connection has none.
    pub turn: Option<u32>,
    pub start_at: f64,
    pub headers_at: Option<f64>,
    pub first_chunk_at: Option<f64>,
    pub end: Option<(f64, Ending)>,
    /// True for a socket, and for a response whose headers announce a stream.
    pub is_stream: bool,
    /// True if the connection delivers events that can be read from any point on. It may then carry the
    /// answers of later turns.
    pub carries_events: bool,
    /// True if the body may hold the text of an answer.
    pub is_searchable: bool,
    /// True if the app has told the kit to ignore the request.
    pub is_ignored: bool,
    /// When the latest answer on this connection ended.
    pub free_since: f64,
    /// True if an answer on this connection has ended with its dialect's end marker.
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
        let certainty = if exchange.is_matched() == Some(true) {
            Certainty::Matched
        } else if exchange.is_known() {
            Certainty::Known
        } else {
            Certainty::Unknown
        };
        let is_shared = exchange.is_shared();
        Self {
            id,
            exchange: exchange.clone(),
            route: exchange.route(),
            transport,
            certainty,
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

    /// Classifies the response by its headers, which have just arrived.
    pub fn take_head(&mut self, at: f64) {
        let content_type = self.exchange.header("content-type");
        let is_media = NON_ANSWER_TYPES
            .iter()
            .any(|kind| content_type.starts_with(kind));
        let is_download = self
            .length()
            .is_some_and(|bytes| bytes > MAX_DOCUMENT_BYTES)
            || self
                .exchange
                .header("content-disposition")
                .starts_with("attachment");
        let is_accepted = !self.exchange.has_error_status();
        self.headers_at = Some(at);
        self.is_stream = is_accepted && self.exchange.is_stream() && !is_download;
        self.carries_events = self.is_stream && content_type.starts_with("text/event-stream");
        self.is_searchable = is_accepted && !is_media && !is_download;
        if self.exchange.is_known() && self.certainty == Certainty::Unknown {
            self.certainty = Certainty::Known;
        }
        // A React server action is posted to the page's own path, and its rows only resemble a dialect.
        if content_type.starts_with("text/x-component") {
            self.certainty = Certainty::Unknown;
        }
    }

    /// True if the connection is known to be a model's before any of its body has come.
    pub fn is_expected(&self) -> bool {
        self.certainty > Certainty::Unknown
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

    /// When the response came with an error status, or the connection was lost.
    pub fn failed_at(&self) -> Option<f64> {
        if self.exchange.has_error_status() {
            return self.headers_at;
        }
        match self.end {
            Some((at, Ending::Failed | Ending::TimedOut)) => Some(at),
            Some((at, Ending::Closed)) if self.transport == Transport::Socket => Some(at),
            _ => None,
        }
    }

    fn length(&self) -> Option<usize> {
        self.exchange.header("content-length").parse().ok()
    }
}
