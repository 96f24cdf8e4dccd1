//! Answers in a known dialect on a connection that outlives them: a WebSocket, or a stream of events
//! that stays open. Their starts and ends must be inferred.

use firstink_core::{Ending, Millis, Outcome};
use wasm_bindgen::JsValue;

use super::Engine;
use crate::answer::Answer;
use crate::browser::next_id;
use crate::closing::Closing;
use crate::connection::{Certainty, Connection, Transport};
use crate::interest::Interest;
use crate::request::Request;
use crate::search::{PRESUMED_END_MS, is_keep_alive};

/// An answer is over when its dialect's end has come and nothing has followed for this long, because
/// usage can come after the finish reason. An answer's own connection gets longer, so that it can
/// close.
const LINGER_MS: f64 = 250.0;
const OWN_LINGER_MS: f64 = 2_000.0;

/// An answer on a shared connection is also over after this much silence. The wait for its first word
/// has the same timeout, unless the connection is known to be a model's.
const SILENCE_TIMEOUT_MS: f64 = 120_000.0;

/// This timeout applies instead once the person has clicked on Stop.
const STOPPED_TIMEOUT_MS: f64 = 1_000.0;

impl Engine {
    /// Takes a message that the app has sent on a socket.
    pub fn sent(&mut self, id: u32, at: f64, message: &JsValue) -> Interest {
        let Some(index) = self.connection_index(id) else {
            return Interest::None;
        };
        let mut connection = self.connections[index].clone();
        let is_ping = |text: String| is_keep_alive(text.as_bytes());
        if connection.is_ignored || message.as_string().is_some_and(is_ping) {
            return Interest::Maybe;
        }
        let Some(request) = self.assign_request(at, &mut connection) else {
            return Interest::Maybe;
        };
        if let Some(index) = self.open_answer_on(id) {
            self.supersede(index, &request);
        }
        let is_new = self.turns.get(request.turn).is_some_and(|it| !it.is_over());
        if is_new && self.is_for_answers(&connection) && self.open_answer_on(id).is_none() {
            self.begin_shared(&connection, request);
        }
        Interest::All
    }

    /// Before a message is read, makes sure that it goes to the turn that is waiting, if there is one.
    pub(super) fn assign_shared_connection(&mut self, index: usize, at: f64) {
        let connection = &self.connections[index];
        let open = self.open_answer_on(connection.id);
        let is_taken = open.is_some_and(|index| self.holds_its_connection(&self.answers[index]));
        if !connection.carries_events || connection.is_ignored || is_taken {
            return;
        }
        let waiting = self.turn_waiting_on(connection, at);
        if let Some(open) = open {
            let request = &self.answers[open].request;
            let is_over = match waiting {
                Some((turn, start_at)) => turn != request.turn && start_at > request.start_at,
                None => !request.has_own_connection && !self.is_for_answers(connection),
            };
            if !is_over {
                return;
            }
            self.dismiss(open, at, "not_a_model");
        }
        let Some((turn, start_at)) = waiting else {
            return;
        };
        let connection = self.connections[index].clone();
        let mut request = Request::new(
            start_at,
            &connection.exchange,
            &self.settings,
            self.ready_at,
        );
        if let Some(search) = self.search.as_ref().filter(|it| it.turn() == turn) {
            request.continue_from(&search.request);
        }
        request.turn = turn;
        request.asked_at = self
            .turns
            .get(turn)
            .and_then(|it| it.asked_at())
            .unwrap_or(start_at);
        self.begin_shared(&connection, request);
    }

    /// Ends the answers that are over though their connections stay open.
    pub(super) fn end_lingering_answers(&mut self, now: f64) {
        for index in (0..self.answers.len()).rev() {
            let answer = &self.answers[index];
            let is_over = is_closed_by_relay(answer, now) || self.has_later_question(answer, now);
            if is_over && self.lacks_end_marker(answer) {
                self.answers[index].quiet_ms = PRESUMED_END_MS;
                self.end_by_closing_message(index);
            } else if let Some((at, ending)) = self.inferred_end(answer, now) {
                self.end_on_open_connection(index, at, ending);
            }
        }
    }

    /// Ends the answers that seem to be over, without waiting to be sure.
    pub(super) fn end_finished_answers(&mut self) {
        for index in (0..self.answers.len()).rev() {
            let answer = &self.answers[index];
            if let Some(over_at) = answer.over_at
                && answer.is_open()
            {
                self.end_on_open_connection(index, over_at.max(answer.active_at), Ending::Closed);
            } else if answer.closing.is_closed() && self.lacks_end_marker(answer) {
                self.end_by_closing_message(index);
            }
        }
    }

    /// Ends an answer, and leaves its connection free for the next one.
    fn end_on_open_connection(&mut self, index: usize, at: f64, ending: Ending) {
        let answer = &self.answers[index];
        if let Some(connection) = self.connection_index(answer.connection) {
            let connection = &mut self.connections[connection];
            connection.free_since = at;
            // An error may be the relay's own, and so says nothing of how good answers end.
            let has_failed = answer.timeline.outcome(ending) == Outcome::Error;
            connection.has_dialect_ends |= answer.over_at.is_some() && !has_failed;
        }
        if answer.transport == Transport::Socket {
            self.channels.learn_model_route(&answer.route);
        }
        self.end_answer(index, at, ending);
    }

    /// Whether an answer has text, on a shared connection that may never bring its dialect's end.
    fn lacks_end_marker(&self, answer: &Answer) -> bool {
        let connection = self.connection_index(answer.connection);
        let turn = self.turns.get(answer.request.turn);
        answer.is_open()
            && !answer.request.has_own_connection
            && answer.first_content_at.is_some()
            && !answer.timeline.has_ended()
            && !answer.timeline.has_tool_call()
            && connection.is_some_and(|index| !self.connections[index].has_dialect_ends)
            && turn.is_none_or(|turn| turn.stopped_at.is_none())
    }

    /// Whether a person has sent another question well after an answer's last text, by any connection.
    fn has_later_question(&self, answer: &Answer, now: f64) -> bool {
        let Some(turn) = self.turns.on_shared_connection(now) else {
            return false;
        };
        let is_later_question = turn.is_send() && turn.id > answer.request.turn;
        is_later_question
            && turn
                .sent_at
                .is_some_and(|at| at > answer.active_at + PRESUMED_END_MS)
    }

    /// Ends an answer that lacks its dialect's end. Without a closing message, it is truncated.
    fn end_by_closing_message(&mut self, index: usize) {
        let answer = &mut self.answers[index];
        let at = answer.active_at;
        match answer.closing {
            Closing::Done => answer.timeline.mark_complete(),
            Closing::Failed => answer.label_as_stream_error(),
            _ => {}
        }
        self.end_on_open_connection(index, at, Ending::Closed);
    }

    /// When and how an answer ended whose connection is still open, or `None` if it may go on.
    fn inferred_end(&self, answer: &Answer, now: f64) -> Option<(f64, Ending)> {
        if !answer.is_open() || answer.transport == Transport::ByHand || !answer.is_confirmed() {
            return None;
        }
        let silence_ms = now - answer.active_at;
        let has_ended = answer.timeline.has_ended();
        let closed = (answer.active_at, Ending::Closed);
        if answer.request.has_own_connection {
            // After a tool call, the same stream may go on with the next step. And some relays
            // send a finish reason while the model has yet to begin.
            let timeline = &answer.timeline;
            let is_early =
                !timeline.has_output() && timeline.outcome(Ending::Closed) == Outcome::Completed;
            let linger_ms = if timeline.has_tool_call() || is_early {
                SILENCE_TIMEOUT_MS
            } else {
                OWN_LINGER_MS
            };
            return (has_ended && silence_ms > linger_ms).then_some(closed);
        }
        let turn = self.turns.get(answer.request.turn);
        if has_ended {
            return (silence_ms > LINGER_MS).then_some(closed);
        }
        if let Some(stopped_at) = turn.and_then(|turn| turn.stopped_at)
            && silence_ms.min(now - stopped_at) > STOPPED_TIMEOUT_MS
        {
            return Some((stopped_at.max(answer.active_at), Ending::Aborted));
        }
        (silence_ms > SILENCE_TIMEOUT_MS).then_some(closed)
    }

    /// Ends or drops a socket's open answer if the message `new` is a new question, and not something
    /// that was sent during the answer. A socket carries one answer at a time.
    fn supersede(&mut self, index: usize, new: &Request) {
        let old = &self.answers[index];
        let has_gesture = |turn| self.turns.get(turn).is_some_and(|it| it.gesture.is_some());
        let is_send = self.turns.get(new.turn).is_some_and(|it| it.is_send());
        if old.request.turn == new.turn {
            return;
        }
        if !old.is_confirmed() {
            if is_send || !has_gesture(old.request.turn) {
                self.dismiss(index, new.start_at, "not_a_model");
            }
        } else if old.timeline.has_ended() || (is_send && new.asked_at > old.active_at + LINGER_MS)
        {
            if self.lacks_end_marker(old) {
                self.end_by_closing_message(index);
            } else {
                self.end_on_open_connection(index, old.active_at, Ending::Closed);
            }
        }
    }

    /// True if the next message on an answer's connection surely belongs to that answer.
    fn holds_its_connection(&self, answer: &Answer) -> bool {
        let was_asked = self
            .turns
            .get(answer.request.turn)
            .is_some_and(|it| it.is_asking());
        if answer.request.has_own_connection {
            was_asked || answer.certainty > Certainty::Unknown || answer.timeline.has_output()
        } else {
            answer.is_confirmed()
        }
    }

    /// Whether the app has said, or an earlier answer has shown, that answers come on a connection.
    fn is_for_answers(&self, connection: &Connection) -> bool {
        connection.is_expected()
            || self.channels.is_model_route(&connection.route)
            || self.settings.names_transports()
    }

    /// The turn whose answer may come on a connection now, and when its request started.
    fn turn_waiting_on(&self, connection: &Connection, now: f64) -> Option<(u32, f64)> {
        let turn = self
            .turns
            .on_shared_connection(now)
            .filter(|it| !it.is_reported_by_hand())?;
        let start_at = turn.sent_at?.max(connection.free_since);
        let is_expected = (turn.is_asking() && now - start_at < SILENCE_TIMEOUT_MS)
            || self.is_for_answers(connection);
        (turn.is_sampled && !turn.is_over() && is_expected).then_some((turn.id, start_at))
    }

    fn begin_shared(&mut self, connection: &Connection, request: Request) {
        let mut answer = self.new_answer(next_id(), connection, request);
        if self.channels.is_model_route(&connection.route) {
            answer.certainty = Certainty::Known;
        }
        if connection.transport != Transport::Socket {
            // Reading may begin in the middle of an event. An SSE comment tells the decoder which
            // framing to use.
            answer.timeline.chunk(Millis(0.0), b":\n");
        }
        self.answers.push(answer);
    }
}

/// Whether a relay's own message has followed an answer's text, and no text has come or appeared since.
fn is_closed_by_relay(answer: &Answer, now: f64) -> bool {
    let quiet_since = now - PRESUMED_END_MS;
    let is_quiet = answer.active_at < quiet_since && !answer.view.is_changing(quiet_since);
    is_quiet && answer.closing.is_closed()
}
