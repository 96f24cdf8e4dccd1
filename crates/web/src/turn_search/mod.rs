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
use crate::channels::{EndMarker, KnownChannel};
use crate::connection::{Connection, Transport};
use crate::exchange::Exchange;
use crate::request::Request;
use crate::screen::{Passages, Question, Target};
use crate::search::Wire;

/// How many connections of one turn are remembered.
const MAX_SOURCES: usize = 64;

/// An answer whose text has grown this recently is not over, so the search is not evaluated.
const GROWING_MS: f64 = 500.0;

/// The search is still evaluated this often, because the text that grows may not be the answer.
const MAX_EVALUATION_GAP_MS: f64 = 3_000.0;

/// What has been delivered for the turn.
#[derive(Clone, Copy)]
pub struct Delivery {
    pub at: f64,
    /// When the last text of that record had arrived.
    pub text_until: Option<f64>,
}

pub struct TurnSearch {
    /// The id under which the search is one of its turn's attempts.
    pub id: u32,
    /// The turn's first request or message.
    pub request: Request,
    pub question: Rc<Question>,
    pub passages: Passages,
    pub delivery: Option<Delivery>,
    /// When a provisional record, with the outcome `abandoned`, was last sent.
    pub provisional_at: Option<f64>,
    /// Why there is no record, as last told to debug mode.
    pub explained: Option<&'static str>,
    pub evaluated_at: f64,
    /// True if the last evaluation found an answer that had not ended.
    pub is_under_way: bool,
    /// The search is not evaluated before this time, so that it takes little of the page's time.
    pub cooldown_until: f64,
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
            delivery: None,
            provisional_at: None,
            explained: None,
            evaluated_at: request.start_at,
            is_under_way: false,
            cooldown_until: request.start_at,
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

    /// Notes that the turn has made a request, or sent a message on a socket.
    pub fn note_outbound(&mut self, connection: &Connection) {
        let is_new = !self.sent_routes.contains(&connection.route);
        if is_new && self.sent_routes.len() < MAX_SOURCES {
            self.sent_routes.push(connection.route.clone());
        }
        self.add_source(connection);
    }

    /// Updates the copy of a connection that has had its headers, or has ended.
    pub fn note_change(&mut self, connection: &Connection) {
        if let Some(source) = self.sources.iter_mut().find(|it| it.id == connection.id) {
            *source = connection.clone();
        }
    }

    /// When and how each of the closed connections ended.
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
            None if is_hidden => self.hidden = Some(now..f64::INFINITY),
            None => {}
        }
    }

    pub fn is_listening(&self) -> bool {
        !self.wire.is_full()
    }

    pub fn is_due(&self, now: f64) -> bool {
        let is_growing = now - self.grown_at() < GROWING_MS;
        now >= self.cooldown_until
            && (!is_growing || now - self.evaluated_at > MAX_EVALUATION_GAP_MS)
    }

    /// Whether nothing has happened for this long, and no request of the turn is pending.
    pub fn is_idle_for(&self, ms: f64, now: f64) -> bool {
        now - self.heard_at.max(self.grown_at()) > ms && !self.has_pending_request()
    }

    /// Hands over the record id under which the turn was sent without any text, if it was. The record
    /// of an answer that has come after all then replaces that record.
    pub fn take_unanswered_id(&mut self) -> Option<JsValue> {
        let has_text = self.delivery.is_some_and(|it| it.text_until.is_some());
        if has_text || (self.delivery.is_none() && self.provisional_at.is_none()) {
            return None;
        }
        self.provisional_at = None;
        self.delivery = None;
        let fresh = Object::new().into();
        Some(std::mem::replace(&mut self.request.id_owner, fresh))
    }

    /// Describes this turn's channel, given that its answer came on `route`.
    pub fn channel(&self, route: &str, exchange: &Exchange, end_marker: EndMarker) -> KnownChannel {
        let was_sent_to = |source: &&Connection| {
            source.transport != Transport::Get
                && source.failed_at().is_none()
                && self.sent_routes.contains(&source.route)
        };
        let sources = self.sources.iter().filter(was_sent_to);
        KnownChannel {
            route: route.into(),
            exchange: exchange.clone(),
            box_name: self.question.box_name.clone(),
            request_routes: sources.map(|source| source.route.clone()).collect(),
            end_marker,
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
        // An app that polls makes many connections. The first sent the question and the last will bring
        // the end, so one from the middle is dropped.
        if self.sources.len() >= MAX_SOURCES {
            self.sources.remove(MAX_SOURCES / 2);
        }
        self.sources.push(connection.clone());
    }
}
