//! Follows each request from its start to the end of its connection.

use firstink_core::Ending;

use super::Engine;
use crate::answer::Read;
use crate::browser::{now, outside_zone};
use crate::connection::{Certainty, Connection, Transport};
use crate::exchange::{Exchange, StatedEnd};
use crate::interest::Interest;
use crate::leaving::corrected_ending;
use crate::trace;
use crate::turn::Progress;

/// The most requests that are followed at once, and the most connections that are remembered.
const MAX_ANSWERS: usize = 128;
const MAX_CONNECTIONS: usize = 256;

impl Engine {
    pub fn begin(&mut self, id: u32, at: f64, exchange: &Exchange) {
        self.follow_request(id, at, exchange);
        if let Some(header) = exchange.traceparent() {
            let request = trace::RequestInfo {
                is_model_route: self.channels.is_model_route(&exchange.route()),
                is_sampled: self.open_answer_on(id).is_some(),
            };
            trace::correct_header(exchange, header, request);
        }
    }

    fn follow_request(&mut self, id: u32, at: f64, exchange: &Exchange) {
        let url = exchange.url();
        let is_our_own = (!url.is_empty() && url == self.beacon_url) || url.ends_with(".wasm");
        if is_our_own || self.listeners.is_empty() {
            return;
        }
        let mut connection = Connection::new(id, at, exchange);
        if connection.certainty == Certainty::Unknown
            && self.channels.is_model_route(&connection.route)
        {
            connection.certainty = Certainty::Known;
        }
        self.make_room(at);
        if exchange.is_shared() {
            self.connections.push(connection);
            return;
        }
        if connection.is_ignored {
            return;
        }
        let Some(mut request) = self.assign_request(at, &mut connection) else {
            // A stream that no question has opened may carry the answers of turns that are sampled.
            let turn = connection.turn.and_then(|id| self.turns.get(id));
            if connection.transport == Transport::Get && turn.is_some_and(|it| !it.is_send()) {
                self.connections.push(connection);
            }
            return;
        };
        request.own(&connection);
        let mut answer = self.new_answer(id, &connection, request);
        answer.certainty = connection.certainty;
        let needs_watching = answer.needs_watching(at);
        self.connections.push(connection);
        self.answers.push(answer);
        self.add_to_turn(self.answers.len() - 1);
        self.inherit_id(self.answers.len() - 1);
        if needs_watching {
            self.watch_from(at);
        }
    }

    /// Takes the headers of a response.
    pub fn head(&mut self, id: u32, at: f64) -> Interest {
        let Some(index) = self.connection_index(id) else {
            return Interest::None;
        };
        let connection = &mut self.connections[index];
        connection.take_head(at);
        let connection = connection.clone();
        if let Some(search) = &mut self.search {
            search.note_change(&connection);
        }
        if let Some(answer) = self.open_answer_on(id) {
            if connection.is_expected() || connection.is_stream {
                self.answers[answer].take_head(&connection);
                let is_likely_an_answer =
                    connection.carries_events && connection.transport == Transport::Post;
                if connection.is_expected() || is_likely_an_answer {
                    return Interest::All;
                }
            } else {
                self.dismiss(answer, at, "not_a_stream");
            }
        }
        if !connection.is_stream && !self.is_searching_in(&connection) {
            self.forget_connection(index, at);
            return Interest::None;
        }
        if !connection.is_stream && connection.is_whole() {
            // The app may never read the body, and then no end is ever reported.
            self.leave_turn(&connection, at);
        }
        Interest::Maybe
    }

    /// Takes one read of a connection.
    pub fn read(&mut self, id: u32, at: f64, read: Read) -> Interest {
        self.pulse(at);
        // Nearly every chunk of an answer takes this fast path.
        if let Some(index) = self.open_answer_on(id)
            && self.answers[index].has_dialect_text
        {
            self.feed(index, at, read);
            return Interest::All;
        }
        let Some(index) = self.connection_index(id) else {
            return Interest::None;
        };
        self.assign_shared_connection(index, at);
        if let Some(answer) = self.open_answer_on(id) {
            self.feed_unconfirmed(answer, at, read);
        }
        let answer = self.open_answer_on(id).map(|index| &self.answers[index]);
        let has_open_answer = answer.is_some();
        let has_dialect_text = answer.is_some_and(|answer| answer.has_dialect_text);
        let is_searched = self.is_searching_in(&self.connections[index]);
        let connection = &mut self.connections[index];
        if let Read::Bytes(bytes) = read
            && !bytes.is_empty()
        {
            connection.take_chunk(at, bytes.len());
            if let Some(search) = &mut self.search
                && is_searched
                && !has_dialect_text
            {
                search.note_chunk(connection, at, bytes);
            }
        }
        if has_open_answer || is_searched {
            Interest::All
        } else if connection.is_stream {
            Interest::Maybe
        } else {
            self.forget_connection(index, at);
            Interest::None
        }
    }

    /// Takes the end of a connection. `stated` is the argument of the app's `turn.end`, if it gave one.
    pub fn end(&mut self, id: u32, at: f64, ending: Ending, stated: Option<&StatedEnd>) {
        let Some(index) = self.connection_index(id) else {
            return;
        };
        self.beat(now());
        let mut ending = corrected_ending(ending, at, self.leaving_at);
        if let Some(answer) = self.open_answer_on(id) {
            if let Some(stated) = stated {
                ending = self.answers[answer].take_stated_end(stated);
            }
            let is_own = self.answers[answer].request.has_own_connection;
            if is_own && self.answers[answer].timeline.is_model() {
                self.channels
                    .learn_model_route(&self.connections[index].route);
            }
            self.end_answer(answer, at, ending);
        }
        self.connections[index].end = Some((at, ending));
        if let Some(search) = &mut self.search {
            search.note_change(&self.connections[index]);
        }
        self.forget_connection(index, at);
    }

    /// Forgets a request, because its body cannot be read or the app wants no record of it.
    pub fn skip(&mut self, id: u32, at: f64) {
        if let Some(index) = self.answers.iter().position(|answer| answer.id == id) {
            self.dismiss(index, at, "body_used");
        }
        if let Some(index) = self.connection_index(id) {
            self.forget_connection(index, at);
        }
    }

    /// Gives up on every open stream. The loader's queue was full, so the rest of each is lost.
    pub fn overflow(&mut self, at: f64) {
        while let Some(index) = self.answers.iter().position(|answer| answer.is_open()) {
            self.give_up(index, at, "queue_full");
        }
        while !self.connections.is_empty() {
            self.forget_connection(0, at);
        }
    }

    pub(super) fn end_answer(&mut self, index: usize, at: f64, ending: Ending) {
        let answer = &mut self.answers[index];
        let was_confirmed = answer.is_confirmed();
        answer.close(at, ending);
        if answer.makes_record(ending) {
            if !was_confirmed {
                self.confirm(index);
            }
            self.start_watching();
            self.expect_paint(index, at);
        } else if ending == Ending::Closed {
            self.dismiss(index, at, "not_a_model");
        } else {
            self.dismiss(index, at, "unknown_path");
        }
    }

    /// Forgets an answer that makes no record. Its request keeps its turn open until it ends.
    pub(super) fn dismiss(&mut self, index: usize, at: f64, reason: &str) {
        let answer = self.answers.remove(index);
        let request = &answer.request;
        let is_pending = answer.is_open() && self.connection_index(answer.id).is_some();
        match self.turns.get_mut(request.turn) {
            Some(turn) if is_pending => turn.update(answer.id, Progress::default()),
            Some(turn) => turn.remove(answer.id, at),
            None => {}
        }
        // During a search any request may still bring the answer, so debug mode is told nothing yet.
        if request.has_own_connection && self.search.is_none() {
            self.settings.explain(reason, &request.exchange);
        }
    }

    pub(super) fn connection_index(&self, id: u32) -> Option<usize> {
        self.connections.iter().rposition(|it| it.id == id)
    }

    #[inline]
    pub(super) fn open_answer_on(&self, connection: u32) -> Option<usize> {
        let mut answers = self.answers.iter();
        answers.rposition(|answer| answer.connection == connection && answer.is_open())
    }

    #[inline]
    fn feed(&mut self, index: usize, at: f64, read: Read) {
        if !matches!(read, Read::Bytes([])) {
            self.answers[index].read(at, read);
            self.expect_paint(index, at);
        }
    }

    /// Feeds a read to a request that may yet turn out not to be an answer.
    fn feed_unconfirmed(&mut self, index: usize, at: f64, read: Read) {
        let was_confirmed = self.answers[index].is_confirmed();
        self.feed(index, at, read);
        let answer = &self.answers[index];
        if answer.timeline.has_given_up() && !answer.makes_record(Ending::Closed) {
            self.dismiss(index, at, "not_a_model");
        } else if !was_confirmed && answer.is_confirmed() {
            self.confirm(index);
            self.expect_paint(index, at);
        }
    }

    /// Starts to treat a request as an answer, now that it is known to be one.
    fn confirm(&mut self, index: usize) {
        if !self.answers[index].request.has_own_connection {
            self.add_to_turn(index);
        }
        self.inherit_id(index);
        // This code runs in the zone in which the app reads the chunk, and our timer must not.
        outside_zone(|| self.start_watching()).ok();
    }

    fn forget_connection(&mut self, index: usize, at: f64) {
        let connection = self.connections.remove(index);
        if self.answers.iter().all(|answer| answer.id != connection.id) {
            self.leave_turn(&connection, at);
        }
    }

    fn leave_turn(&mut self, connection: &Connection, at: f64) {
        if let Some(turn) = connection.turn.and_then(|id| self.turns.get_mut(id)) {
            turn.remove(connection.id, at);
        }
    }

    /// Evicts one answer and one connection, each only if its list is full.
    fn make_room(&mut self, at: f64) {
        if self.answers.len() >= MAX_ANSWERS {
            if let Some(ended) = self.answers.iter().position(|answer| !answer.is_open()) {
                self.update_turns();
                self.finish(ended, at);
            } else {
                let unconfirmed = self
                    .answers
                    .iter()
                    .position(|answer| !answer.is_confirmed());
                self.give_up(unconfirmed.unwrap_or(0), at, "too_many_answers");
            }
        }
        if self.connections.len() >= MAX_CONNECTIONS {
            let is_unused = |it: &Connection| self.open_answer_on(it.id).is_none();
            // An unused stream may still carry a later answer, so other connections go first.
            let index = self
                .connections
                .iter()
                .position(|it| is_unused(it) && !it.is_stream)
                .or_else(|| self.connections.iter().position(is_unused));
            if let Some(index) = index {
                self.forget_connection(index, at);
            }
        }
    }
}
