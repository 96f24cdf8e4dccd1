//! One answer, or a request that may turn out to bring one.

use firstink_core::{Channel, Ending, Field, Millis, Outcome, Record, Timeline};

use crate::closing::Closing;
use crate::connection::{Certainty, Connection, Transport};
use crate::exchange::StatedEnd;
use crate::facts::{add_labels, turn_name};
use crate::heartbeat::ClockEvent;
use crate::request::Request;
use crate::screen::{Reactions, View};
use crate::text::ends_a_sentence;
use crate::turn::{Progress, Role, TextVisibility};

/// A POST that is not yet known to be a model's is watched for this long.
const UNCONFIRMED_TIMEOUT_MS: f64 = 10_000.0;

/// A path with one of these words asks for something other than the answer, such as a title.
const PERIPHERAL_WORDS: [&str; 4] = ["title", "suggest", "follow", "autocomplet"];

/// One read of an answer.
#[derive(Clone, Copy)]
pub enum Read<'a> {
    Bytes(&'a [u8]),
    /// Text that the app has already decoded.
    Text(Channel, &'a str),
}

pub struct Answer {
    /// An answer with a connection of its own has that connection's id.
    pub id: u32,
    pub connection: u32,
    pub route: String,
    pub transport: Transport,
    pub certainty: Certainty,
    pub request: Request,
    pub timeline: Timeline,
    pub view: View,
    /// True if the answer was recognised by its text on the screen, and not by its format.
    pub is_found_on_screen: bool,
    /// When the stream stopped, and how.
    pub end: Option<(f64, Ending)>,
    /// How long no text has appeared on the page since the stream stopped.
    pub quiet_ms: f64,
    /// When a read last brought a part of the answer. A ping does not count.
    pub active_at: f64,
    /// When a client could know that nothing more will come. The connection may close later.
    pub over_at: Option<f64>,
    pub closing: Closing,
    /// When a provisional record, with the outcome `abandoned`, was last sent.
    pub provisional_at: Option<f64>,
    /// The limit that made us stop following the stream.
    pub stopped_by: Option<&'static str>,
    /// True if the text comes in a known dialect, so that the screen need not be searched for it.
    pub has_dialect_text: bool,
    pub first_content_at: Option<f64>,
    /// When a read was first recognised as a model's.
    first_event_at: Option<f64>,
    ends_a_sentence: bool,
    has_peripheral_path: bool,
}

impl Answer {
    pub fn new(
        id: u32,
        connection: &Connection,
        request: Request,
        timeline: Timeline,
        view: View,
    ) -> Self {
        let route = connection.route.to_ascii_lowercase();
        let is_in_route = |word: &&str| route.split(['/', '-', '_']).any(|it| it.starts_with(word));
        Self {
            id,
            connection: connection.id,
            route: connection.route.clone(),
            transport: connection.transport,
            certainty: Certainty::Unknown,
            active_at: request.start_at,
            request,
            timeline,
            view,
            is_found_on_screen: false,
            end: None,
            quiet_ms: 0.0,
            over_at: None,
            closing: Closing::default(),
            provisional_at: None,
            stopped_by: None,
            has_dialect_text: false,
            first_content_at: None,
            first_event_at: None,
            ends_a_sentence: false,
            has_peripheral_path: PERIPHERAL_WORDS.iter().any(is_in_route),
        }
    }

    pub fn is_open(&self) -> bool {
        self.end.is_none()
    }

    /// Takes the response's status and headers from the answer's own connection.
    pub fn take_head(&mut self, connection: &Connection) {
        self.certainty = connection.certainty;
        self.request.headers_at = connection.headers_at;
        if let Some(status) = connection.exchange.status().filter(|&status| status > 0) {
            self.timeline.status(status);
        }
        if connection.exchange.has_error_status() {
            // A client may retry before it has read the error's body.
            self.over_at = connection.headers_at;
            return;
        }
        // Other content types are no answer: a model's path may return a login page, for example.
        let content_type = connection.exchange.header("content-type");
        let could_be_text =
            content_type.starts_with("text/plain") || content_type.starts_with("text/event-stream");
        if self.certainty == Certainty::Matched
            || (self.certainty == Certainty::Known && could_be_text)
        {
            self.timeline.accept_plain_text(&content_type);
        }
    }

    #[inline]
    pub fn read(&mut self, at: f64, read: Read) {
        let since_start = self.since_start(at);
        match read {
            Read::Text(channel, text) => self.timeline.text(since_start, channel, text),
            Read::Bytes(bytes) if self.transport == Transport::Socket => {
                self.timeline.message(since_start, bytes);
            }
            Read::Bytes(bytes) => self.timeline.chunk(since_start, bytes),
        }
        self.take_latest_text(at);
        if let Read::Bytes(message) = read
            && self.active_at < at
            && !self.request.has_own_connection
        {
            self.closing.note_other(at, message);
        }
        if self.first_event_at.is_none() && self.timeline.is_model() {
            self.first_event_at = Some(at);
        }
        if !self.timeline.has_ended() && self.active_at == at && self.timeline.is_model() {
            // Output has gone on after what seemed to be the end.
            self.over_at = None;
        } else if self.over_at.is_none() && self.timeline.has_ended() {
            // A client starts the next step when it reads the end marker, not when the stream closes.
            self.over_at = Some(at);
            self.active_at = at;
        }
    }

    /// Takes the argument of the app's `turn.end`, and returns the ending that it implies.
    pub fn take_stated_end(&mut self, stated: &StatedEnd) -> Ending {
        let outcome = Outcome::named(&stated.outcome().as_string().unwrap_or_default());
        if let Some(status) = stated.status().as_f64() {
            self.timeline.status(status as u16);
        }
        let labels = &mut self.request.labels;
        labels.set_text(Field::Outcome, outcome.map_or("", Outcome::name));
        add_labels(&stated.usage(), labels);
        self.timeline.usage(labels);
        match outcome {
            Some(Outcome::Error | Outcome::Truncated) => Ending::Failed,
            Some(Outcome::Aborted | Outcome::Abandoned) => Ending::Aborted,
            _ => Ending::Closed,
        }
    }

    pub fn close(&mut self, at: f64, ending: Ending) {
        self.timeline.close();
        self.take_latest_text(at);
        self.end_at(at, ending);
    }

    pub fn end_at(&mut self, at: f64, ending: Ending) {
        self.end = Some((at, ending));
        self.over_at.get_or_insert(at);
    }

    /// Ends the answer with an error that the server reported in a format that the timeline cannot
    /// read.
    pub fn fail_in_stream(&mut self, at: f64) {
        self.end_at(at, Ending::Failed);
        self.label_as_stream_error();
    }

    pub fn label_as_stream_error(&mut self) {
        let labels = &mut self.request.labels;
        labels.set_text(Field::Outcome, Outcome::Error.name());
        labels.set_text(Field::ErrorType, "stream");
    }

    /// True if the body is in no known format. That includes plain text that the page does not show as
    /// it came, because such text is the framing of some protocol.
    pub fn is_opaque(&self) -> bool {
        let content = &self.view.content;
        let is_understood = match self.timeline.dialect() {
            Some("text") => content.is_found() && !content.is_mostly_unseen(),
            Some(_) => self.timeline.has_output() || self.timeline.has_ended(),
            None => self.request.exchange.has_error_status() || self.request.headers_at.is_none(),
        };
        self.transport != Transport::ByHand && !is_understood
    }

    /// True if the request makes a record when it stops with this ending.
    pub fn makes_record(&self, ending: Ending) -> bool {
        let timeline = &self.timeline;
        let has_failed = || ending != Ending::Closed || timeline.outcome(ending) == Outcome::Error;
        if self.is_found_on_screen {
            return true;
        }
        // A shared connection also carries events and errors that belong to no answer.
        if !self.request.has_own_connection {
            let is_from_model = timeline.is_model() || self.certainty > Certainty::Unknown;
            return timeline.has_output()
                || (is_from_model
                    && timeline.outcome(ending) == Outcome::Error
                    && timeline.has_ended());
        }
        match self.certainty {
            Certainty::Matched => true,
            Certainty::Known => timeline.is_model() || timeline.has_ended() || has_failed(),
            Certainty::Unknown => timeline.is_model(),
        }
    }

    /// True if the request is known to be an answer: it would make a record if the person left now.
    pub fn is_confirmed(&self) -> bool {
        self.makes_record(Ending::Abandoned)
    }

    /// True if a person could be waiting for this answer. A stream of notifications can stay open for
    /// hours, and must not keep timers and observers running.
    pub fn needs_watching(&self, now: f64) -> bool {
        let may_be_an_answer = self.transport == Transport::Post
            && now - self.request.start_at < UNCONFIRMED_TIMEOUT_MS;
        may_be_an_answer || self.is_confirmed()
    }

    /// Sums the answer up for its turn.
    pub fn progress(&self) -> Progress {
        let ending = self.end.map_or(Ending::Abandoned, |(_, ending)| ending);
        let outcome = self.timeline.outcome(ending);
        let content_chars = self.timeline.content_chars();
        let has_content = content_chars > 0;
        Progress {
            is_model: self.makes_record(ending),
            first_content_at: self.first_content_at.filter(|_| has_content),
            ended_at: self.over_at,
            has_failed: matches!(outcome, Outcome::Error | Outcome::Truncated),
            calls_tool: self.timeline.has_tool_call(),
            content_chars,
            ends_a_sentence: self.ends_a_sentence,
            visibility: match self.view.visibility() {
                // A title that nobody sees may begin with the same word as the answer.
                TextVisibility::Seen
                    if self.over_at.is_some() && self.view.content.is_barely_shown() =>
                {
                    TextVisibility::Unseen
                }
                visibility => visibility,
            },
            is_peripheral: self.has_peripheral_path || self.view.is_peripheral(),
        }
    }

    pub fn apply_clock_event(&mut self, event: &ClockEvent, now: f64) {
        if self.is_open() {
            self.request.apply_clock_event(event, now);
            if let ClockEvent::Blocked { .. } = event {
                self.timeline.was_blocked_until(self.since_start(now));
            }
        }
    }

    /// Makes the answer's record. A stream that is still open counts as abandoned at `now`.
    /// `turn_random` is the turn's random number, from which its id is made.
    pub fn record(
        &self,
        now: f64,
        role: Role,
        turn_random: f64,
        reactions: Option<&Reactions>,
    ) -> Record {
        let request = &self.request;
        let (end_at, ending) = self.end.unwrap_or((now, Ending::Abandoned));
        let mut record = self.timeline.record(self.since_start(end_at), ending);
        request.write_to(&mut record);
        record.set_text(Field::FoundBy, self.found_by());
        if !request.has_own_connection {
            // The connection's first message in the turn may be about anything.
            let first_event_ms = self.first_event_at.map(|at| at - request.start_at);
            record.remove(Field::FirstChunkMs);
            record.measure(Field::FirstChunkMs, first_event_ms);
        }
        self.write_role_to(&mut record, role, turn_random);
        record.merge(&request.labels);
        self.view.write_to(&mut record, request.start_at, reactions);
        if role.is_background {
            record.remove(Field::WaitMs);
        } else if role.is_answered {
            record.set_missing(Field::WaitMs, "turn_answered");
        }
        if let Some(reason) = self.stopped_by {
            record.set_missing(Field::Outcome, reason);
            record.set_missing(Field::TotalMs, reason);
        }
        request.remove_untrusted(&mut record);
        record
    }

    fn write_role_to(&self, record: &mut Record, role: Role, turn_random: f64) {
        let request = &self.request;
        record.set_number(Field::Retries, role.retries.into());
        if role.has_gesture {
            let lead_ms = (request.start_at - request.asked_at).max(0.0);
            record.measure(Field::LeadMs, Some(lead_ms));
        }
        if role.is_background {
            record.set_text(Field::Phase, "background");
        }
        let is_named = request.labels.get(Field::TurnId).is_some();
        if role.steps_before > 0 || is_named || self.timeline.has_tool_call() {
            record.set_text(Field::TurnId, &turn_name(turn_random));
            record.set_number(Field::Step, (role.steps_before + 1).into());
        }
    }

    fn found_by(&self) -> &'static str {
        if self.is_found_on_screen {
            "screen"
        } else if self.transport == Transport::ByHand {
            "hand"
        } else {
            "dialect"
        }
    }

    fn since_start(&self, at: f64) -> Millis {
        Millis(at - self.request.start_at)
    }

    /// Passes the latest read's text to the view.
    #[inline]
    fn take_latest_text(&mut self, at: f64) {
        if self.timeline.has_restarted() {
            self.view.restart();
            self.first_content_at = None;
        }
        if self.timeline.has_turned_content_into_reasoning() {
            self.view.turn_content_into_reasoning();
            self.first_content_at = None;
        }
        let reasoning = self.timeline.latest(Channel::Reasoning);
        if !reasoning.is_empty() {
            self.view.arrive(Channel::Reasoning, at, reasoning);
            self.active_at = at;
        }
        let content = self.timeline.latest(Channel::Content);
        if content.is_empty() {
            return;
        }
        self.view.arrive(Channel::Content, at, content);
        self.closing.note_text(at);
        self.active_at = at;
        if let Some(last) = content.trim_ascii_end().chars().next_back() {
            self.ends_a_sentence = ends_a_sentence(last);
        }
        if self.first_content_at.is_none() {
            self.first_content_at = Some(at);
            self.has_dialect_text = self.timeline.dialect() != Some("text");
        }
    }
}
