//! The search for one turn's answer on the screen. It gathers what comes in and what grows on the page,
//! for `search` to compare, and `verdict` makes an answer of the result.

mod verdict;

use std::ops::Range;
use std::rc::Rc;

use firstink_core::Ending;
use js_sys::Object;
pub use verdict::{Context, Verdict};
use wasm_bindgen::JsValue;

use crate::browser::next_id;
use crate::channels::Channel;
use crate::connection::{Connection, Transport};
use crate::exchange::Exchange;
use crate::request::Request;
use crate::screen::{Passages, Question, Target};
use crate::search::Wire;
use crate::turn::MAX_TURN_MS;

/// How many connections of one turn are remembered.
const MAX_SOURCES: usize = 64;

/// How long a first text is waited for on a page that has not acted as a chat does, and on one that
/// has. On a known channel it is waited for as long as a turn may last.
const PATIENCE_MS: f64 = 30_000.0;
const CHAT_PATIENCE_MS: f64 = 120_000.0;

/// How long the search goes on after its record, in case the text has only paused.
const RESUME_WITHIN_MS: f64 = 30_000.0;

/// While text has grown this recently, its answer is not over. It is still judged now and then, since
/// what grows may be something else.
const GROWING_MS: f64 = 500.0;
const MAX_UNJUDGED_MS: f64 = 3_000.0;

/// What has been delivered for the turn.
#[derive(Clone, Copy)]
pub struct Report {
    pub at: f64,
    /// When the last text of that record had arrived.
    pub text_until: Option<f64>,
}

pub struct TurnSearch {
    /// What the turn knows it by.
    pub id: u32,
    /// The turn's first request or message.
    pub request: Request,
    pub question: Rc<Question>,
    pub passages: Passages,
    pub report: Option<Report>,
    /// When it was last sent as abandoned.
    pub stand_in_at: Option<f64>,
    /// Why there is no record, as last told to debug mode.
    pub explained: Option<&'static str>,
    pub judged_at: f64,
    /// An answer had been found by then, and had not ended.
    pub is_under_way: bool,
    /// It is not judged before this time, so that judging takes little of the page's time.
    pub rests_until: f64,
    wire: Wire,
    /// The connections that the turn has made or heard from, as they stand.
    sources: Vec<Connection>,
    /// The routes to which the turn has sent something.
    sent_routes: Vec<String>,
    heard_at: f64,
    /// From when the page was first hidden until it was last shown.
    hidden: Option<Range<f64>>,
}

impl TurnSearch {
    pub fn new(request: Request, question: Rc<Question>, target: Option<Target>) -> Self {
        Self {
            id: next_id(),
            passages: Passages::new(question.clone(), target),
            wire: Wire::new(&String::from(&question.text)),
            question,
            report: None,
            stand_in_at: None,
            explained: None,
            judged_at: request.start_at,
            is_under_way: false,
            rests_until: request.start_at,
            sources: Vec::new(),
            sent_routes: Vec::new(),
            heard_at: request.start_at,
            hidden: None,
            request,
        }
    }

    pub fn turn(&self) -> u32 {
        self.request.turn
    }

    /// The turn has made a request, or sent a message on a socket.
    pub fn note_outbound(&mut self, connection: &Connection) {
        let is_new = !self.sent_routes.contains(&connection.route);
        if is_new && self.sent_routes.len() < MAX_SOURCES {
            self.sent_routes.push(connection.route.clone());
        }
        self.add_source(connection);
    }

    /// A connection has had its headers, or has ended.
    pub fn note_change(&mut self, connection: &Connection) {
        if let Some(source) = self.sources.iter_mut().find(|it| it.id == connection.id) {
            *source = connection.clone();
        }
    }

    /// When and how each of its connections ended that has.
    pub fn source_ends(&mut self) -> impl Iterator<Item = &mut (f64, Ending)> {
        self.sources.iter_mut().filter_map(|it| it.end.as_mut())
    }

    pub fn note_chunk(&mut self, connection: &Connection, at: f64, bytes: &[u8]) {
        self.add_source(connection);
        if connection.first_chunk_at == Some(at) {
            self.note_change(connection);
        }
        self.wire.add(&connection.route, connection.id, at, bytes);
        self.heard_at = at;
    }

    pub fn set_hidden(&mut self, is_hidden: bool, now: f64) {
        match &mut self.hidden {
            Some(hidden) if is_hidden => hidden.end = f64::INFINITY,
            Some(hidden) => hidden.end = now,
            None => self.hidden = is_hidden.then_some(now..f64::INFINITY),
        }
    }

    pub fn is_listening(&self) -> bool {
        !self.wire.is_full()
    }

    pub fn is_due(&self, now: f64) -> bool {
        let is_growing = now - self.grown_at() < GROWING_MS;
        now >= self.rests_until && (!is_growing || now - self.judged_at > MAX_UNJUDGED_MS)
    }

    /// Whether nothing has happened for this long, and no request of the turn is pending.
    pub fn is_idle_for(&self, ms: f64, now: f64) -> bool {
        now - self.heard_at.max(self.grown_at()) > ms && !self.has_pending_request()
    }

    /// Whether a search that has found nothing new should stop.
    pub fn has_expired(&self, now: f64, context: &Context) -> bool {
        if let Some(report) = self.report {
            return now - report.at > RESUME_WITHIN_MS;
        }
        let patience_ms = if self.known_channel(context).is_some() || self.has_pending_request() {
            MAX_TURN_MS
        } else if context.turn.is_send() && self.question.was_sent() {
            CHAT_PATIENCE_MS
        } else {
            PATIENCE_MS
        };
        now - self.question.asked_at > patience_ms
    }

    /// Hands over the id under which the turn was sent without any text. The record of the answer that
    /// has come after all then replaces that one.
    pub fn take_unanswered_id(&mut self) -> Option<JsValue> {
        let has_text = self.report.is_some_and(|it| it.text_until.is_some());
        if has_text || (self.report.is_none() && self.stand_in_at.is_none()) {
            return None;
        }
        self.stand_in_at = None;
        self.report = None;
        let fresh = Object::new().into();
        Some(std::mem::replace(&mut self.request.id_owner, fresh))
    }

    /// The channel of this turn, if its answer came on this route.
    pub fn channel(&self, route: &str, exchange: &Exchange, has_end_marker: bool) -> Channel {
        let was_sent_to = |source: &&Connection| {
            source.transport != Transport::Get
                && source.failed_at().is_none()
                && self.sent_routes.contains(&source.route)
        };
        let sources = self.sources.iter().filter(was_sent_to);
        Channel {
            route: route.into(),
            exchange: exchange.clone(),
            box_name: self.question.box_name.clone(),
            request_routes: sources.map(|source| source.route.clone()).collect(),
            has_end_marker,
        }
    }

    /// When a text that streams last grew.
    fn grown_at(&self) -> f64 {
        let passages = self.passages.list.iter().map(|it| &it.passage);
        let streamed = passages.filter(|passage| passage.has_streamed());
        streamed.fold(f64::NEG_INFINITY, |at, it| at.max(it.grown_at()))
    }

    fn has_pending_request(&self) -> bool {
        let is_pending = |it: &Connection| it.headers_at.is_none() && it.end.is_none();
        self.own_sources()
            .any(|it| it.transport == Transport::Post && is_pending(it))
    }

    /// The connections that the turn has made itself.
    fn own_sources(&self) -> impl DoubleEndedIterator<Item = &Connection> {
        let turn = Some(self.turn());
        self.sources.iter().filter(move |it| it.turn == turn)
    }

    fn add_source(&mut self, connection: &Connection) {
        if self.sources.iter().any(|it| it.id == connection.id) {
            return;
        }
        // An app that polls makes many. The first brought the question, and the last will bring the end.
        if self.sources.len() >= MAX_SOURCES {
            self.sources.remove(MAX_SOURCES / 2);
        }
        self.sources.push(connection.clone());
    }
}
