//! Keeps the messages that have come in during a turn, in bounded memory.

use super::fragments::{Fragment, TAIL, fragments_of, is_keep_alive, reports_an_error};

/// How many fragments are kept of one turn. They take 4 MB.
const MAX_FRAGMENTS: usize = 100_000;

/// How many routes are told apart.
const MAX_ROUTES: usize = 32;

/// How many fragments of a message are compared with those of the next.
const MAX_REPEATED: usize = 400;

/// How much of a message's end is searched for the signs of an error.
const MAX_SEARCHED_BYTES: usize = 2_000;

/// A server that has failed sends no more than this many messages after saying so.
const MAX_AFTER_ERROR: usize = 3;

/// One read of a body, or one message of a socket.
pub struct Message {
    pub at: f64,
    pub connection: u32,
    pub fragments: Vec<Fragment>,
    pub reports_an_error: bool,
    pub is_keep_alive: bool,
}

/// The messages of one route. An app that polls gets each on a connection of its own.
pub struct RouteLog {
    pub route: String,
    pub messages: Vec<Message>,
    /// The last fragments of the latest message, before any were left out.
    latest: Vec<Fragment>,
}

#[derive(Default)]
pub struct Wire {
    pub route_logs: Vec<RouteLog>,
    /// A server may repeat the question, and an answer often has some of its words.
    question: Vec<Fragment>,
    fragments: usize,
}

impl Wire {
    pub fn new(question: &str) -> Self {
        Self {
            question: fragments_of(question.as_bytes()),
            ..Self::default()
        }
    }

    /// True if the memory limit is reached, so that further messages are dropped.
    pub fn is_full(&self) -> bool {
        self.fragments >= MAX_FRAGMENTS
    }

    /// When a route's latest messages reported an error, if they did.
    pub fn error_at(&self, route: &str) -> Option<f64> {
        let route_log = self.route_logs.iter().find(|it| it.route == route)?;
        let mut latest = route_log.messages.iter().rev().take(MAX_AFTER_ERROR + 1);
        latest.find(|it| it.reports_an_error).map(|it| it.at)
    }

    pub fn add(&mut self, route: &str, connection: u32, at: f64, bytes: &[u8]) {
        let known = self.route_logs.iter().position(|it| it.route == route);
        if self.is_full() || (known.is_none() && self.route_logs.len() >= MAX_ROUTES) {
            return;
        }
        let route_log = match known {
            Some(index) => &mut self.route_logs[index],
            None => self.route_logs.push_mut(RouteLog {
                route: route.into(),
                messages: Vec::new(),
                latest: Vec::new(),
            }),
        };
        let mut all = fragments_of(bytes);
        // Ids, and the finished lines of a snapshot, come again in each message.
        let is_repeated = |fragment: &Fragment| {
            fragment.length > TAIL
                && (route_log.latest.contains(fragment) || self.question.contains(fragment))
        };
        let mut fragments = all.clone();
        fragments.retain(|fragment| !is_repeated(fragment));
        all.drain(..all.len().saturating_sub(MAX_REPEATED));
        route_log.latest = all;
        self.fragments += fragments.len() + 1;
        let searched = &bytes[bytes.len().saturating_sub(MAX_SEARCHED_BYTES)..];
        route_log.messages.push(Message {
            at,
            connection,
            fragments,
            reports_an_error: reports_an_error(searched),
            is_keep_alive: is_keep_alive(bytes),
        });
    }
}
