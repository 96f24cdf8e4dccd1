//! One request that is, or may turn out to be, a model's.

use firstink_core::{Channel, Ending, Field, Millis, Outcome, Record, Timeline, Value};
use wasm_bindgen::JsValue;

use crate::facts::{add_exchange, add_labels, header, route_of, turn_name};
use crate::heartbeat::Trouble;
use crate::platform::js::{self, Js};
use crate::platform::{self, global};
use crate::screen::View;
use crate::settings::Settings;
use crate::turn::{Claim, Turn, Turns};

/// An unknown request is watched for this long before its stream shows what it is.
const BENEFIT_OF_DOUBT_MS: f64 = 10_000.0;

/// Why a request is measured.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Standing {
    /// Only if it streams an answer.
    Unknown,
    /// A model's path: failures count too.
    Known,
    /// The app asked for it: it counts whatever it answers.
    Matched,
}

pub struct Answer {
    pub id: u32,
    pub start_at: f64,
    pub exchange: JsValue,
    pub standing: Standing,
    pub timeline: Timeline,
    pub view: View,
    pub turn: Turn,
    /// When the stream stopped, and how.
    pub end: Option<(f64, Ending)>,
    pub last_read_at: f64,
    /// The number of the WebSocket that the request was sent on.
    pub socket: Option<f64>,
    /// How long nothing has happened since then.
    pub quiet_ms: f64,
    pub was_sent_as_abandoned: bool,
    /// The limit that made us stop following the stream.
    pub lost_to: Option<&'static str>,
    /// What the app and the kit say about the answer. It overrides what the stream says.
    pub facts: Record,
    /// What [`Turns`] knows the request by.
    key: String,
    sample_rate: f64,
    is_post: bool,
    has_follow_up: bool,
    headers_at: Option<f64>,
    /// From Resource Timing, which is right even when the main thread was blocked.
    response_start_at: Option<f64>,
    /// Unknown if the request started before the module was there.
    blocked_ms: Option<f64>,
    untrusted_since: Option<f64>,
}

impl Answer {
    pub fn new(
        id: u32,
        at: f64,
        exchange: &JsValue,
        settings: &Settings,
        turns: &mut Turns,
        ready_at: f64,
    ) -> Self {
        let mut facts = Record::default();
        facts.set_number(Field::Time, (at + platform::wall_offset_ms()).floor());
        facts.set_text(Field::Route, &route_of(&exchange.field("url")));
        facts.set_text(Field::Page, &route_of(&global("location")));
        add_labels(&settings.0, "labels", &mut facts);
        add_labels(exchange, "labels", &mut facts);

        let name = facts.text(Field::TurnId);
        let key = name.map_or_else(|| exchange.text("url"), str::to_owned);
        let turn = turns.begin(id, at, &key, name.is_some(), js_sys::Math::random());
        if name.is_some() {
            turns.expect_follow_up(&key, at, turn, false, false);
        }
        let mut timeline = Timeline::new(settings.timeline());
        // An answer by hand has no head.
        if !exchange.flag("url") {
            timeline.accept_plain_text("");
        }
        let target = Some(exchange.field("target"))
            .filter(JsValue::is_truthy)
            .unwrap_or_else(|| settings.0.field("target"));
        Self {
            id,
            start_at: at,
            exchange: exchange.clone(),
            standing: match () {
                () if exchange.flag("matched") => Standing::Matched,
                () if exchange.flag("known") => Standing::Known,
                () => Standing::Unknown,
            },
            timeline,
            view: View::new(target, ready_at),
            turn,
            sample_rate: settings.sample_rate(),
            end: None,
            last_read_at: at,
            socket: exchange.number("socket"),
            quiet_ms: 0.0,
            was_sent_as_abandoned: false,
            lost_to: None,
            facts,
            key,
            is_post: exchange.text("method") != "GET",
            has_follow_up: false,
            headers_at: None,
            response_start_at: None,
            blocked_ms: (at >= ready_at).then_some(0.0),
            untrusted_since: None,
        }
    }

    pub fn since_start(&self, at: f64) -> Millis {
        Millis(at - self.start_at)
    }

    /// When the person began to wait.
    pub fn asked_at(&self) -> f64 {
        self.turn.gesture_at.unwrap_or(self.start_at)
    }

    pub fn is_sampled(&self) -> bool {
        self.turn.draw < self.sample_rate
    }

    /// The response's headers are in `exchange` now. Returns whether the body is worth reading.
    pub fn head(&mut self, at: f64, turns: &mut Turns) -> bool {
        self.headers_at = self.socket.is_none().then_some(at);
        if self.exchange.flag("known") && self.standing == Standing::Unknown {
            self.standing = Standing::Known;
        }
        let status = self.exchange.number("status").unwrap_or(0.0) as u16;
        if status > 0 {
            self.timeline.status(status);
        }
        // A client may retry before the body of the refusal has been read.
        if status >= 400 {
            self.expect_follow_up(at, Ending::Closed, turns);
        } else {
            // A model's path that answers with a page has sent the person to a login, say.
            let content_type = header(&self.exchange, "content-type");
            let could_be_text = ["text/plain", "text/event-stream"]
                .iter()
                .any(|kind| content_type.starts_with(kind));
            if self.standing == Standing::Matched
                || (self.standing == Standing::Known && could_be_text)
            {
                self.timeline.accept_plain_text(&content_type);
            }
        }
        self.standing > Standing::Unknown || self.exchange.flag("streams")
    }

    /// Passes the latest read's text to the view.
    pub fn after_read(&mut self, at: f64) {
        if self.timeline.has_restarted() {
            self.view.restart();
        }
        for channel in [Channel::Reasoning, Channel::Content] {
            self.view.arrive(channel, at, self.timeline.latest(channel));
        }
    }

    pub fn finish_stream(&mut self, at: f64, ending: Ending, turns: &mut Turns) {
        self.timeline.close();
        self.after_read(at);
        self.end = Some((at, ending));
        self.expect_follow_up(at, ending, turns);
    }

    /// After a failure a retry may come, and after a tool call the turn's next step.
    pub fn expect_follow_up(&mut self, at: f64, ending: Ending, turns: &mut Turns) {
        if std::mem::replace(&mut self.has_follow_up, true) {
            return;
        }
        let mut record = self.timeline.record(self.since_start(at), ending);
        record.merge(&self.facts);
        let has = |field| record.get(field).is_some();
        let is_retry = matches!(record.outcome(), Some(Outcome::Error | Outcome::Truncated));
        if is_retry || has(Field::FirstToolMs) || has(Field::TurnId) {
            turns.expect_follow_up(
                &self.key,
                at,
                self.turn,
                is_retry,
                has(Field::FirstContentMs),
            );
        }
    }

    /// Whether the request makes a record if it stops like this.
    pub fn counts(&self, ending: Ending) -> bool {
        let has_failed = || {
            ending != Ending::Closed
                || self
                    .exchange
                    .number("status")
                    .is_some_and(|status| status >= 400.0)
                || self.timeline.has_ended()
        };
        self.timeline.is_model()
            || self.standing == Standing::Matched
            || (self.standing == Standing::Known && has_failed())
    }

    /// Whether a person could be waiting for this. A stream of notifications can stay open for
    /// hours, and must not keep timers and observers running.
    pub fn needs_watching(&self, now: f64) -> bool {
        let is_doubtful = self.is_post && now - self.start_at < BENEFIT_OF_DOUBT_MS;
        self.timeline.is_model() || self.standing > Standing::Unknown || is_doubtful
    }

    /// The request's claim on its gesture, if it could have one.
    pub fn claim(&self) -> Option<Claim> {
        let could_be_meant = self.is_post || self.counts(Ending::Abandoned);
        (could_be_meant && self.turn.gesture_at.is_some()).then(|| Claim {
            turn: self.turn,
            sight: self.view.sight(),
        })
    }

    pub fn suffer(&mut self, trouble: &Trouble, now: f64) {
        match *trouble {
            _ if self.end.is_some() => {}
            Trouble::Blocked { ms } => {
                self.blocked_ms = self.blocked_ms.map(|sum| sum + ms.min(now - self.start_at));
                self.timeline.was_blocked_until(self.since_start(now));
            }
            Trouble::ClockJumped { since } => {
                self.untrusted_since = self.untrusted_since.or(Some(since))
            }
        }
    }

    /// Takes a Resource Timing entry if it is this request's.
    pub fn take_resource(&mut self, entry: &JsValue) -> bool {
        let is_ours = self.response_start_at.is_none()
            && entry.field("name") == self.exchange.field("url")
            && entry
                .number("startTime")
                .is_some_and(|at| (-2.0..50.0).contains(&(at - self.start_at)));
        if is_ours {
            self.response_start_at = entry.number("responseStart");
        }
        is_ours
    }

    /// All but what the view adds. An open stream is taken to be abandoned at `now`.
    pub fn record(&self, now: f64, has_gesture: bool) -> Record {
        let (end_at, ending) = self.end.unwrap_or((now, Ending::Abandoned));
        let mut record = self.timeline.record(self.since_start(end_at), ending);
        record.set_text(Field::Vantage, "browser");
        add_exchange(&self.exchange, &mut record);
        self.write_headers_time(&mut record);
        record.measure(Field::BlockedMs, self.blocked_ms);
        if self.sample_rate < 1.0 {
            record.set_number(Field::SampleRate, self.sample_rate);
        }
        let turn = &self.turn;
        record.set_number(Field::Retries, turn.retries.into());
        record.measure(
            Field::LeadMs,
            turn.gesture_at
                .filter(|_| has_gesture)
                .map(|at| (self.start_at - at).max(0.0)),
        );
        if turn.steps_before > 0
            || record
                .get(Field::FirstToolMs)
                .or(self.facts.get(Field::TurnId))
                .is_some()
        {
            record.set_text(Field::TurnId, &js::string(&turn_name(turn.draw)));
            record.set_number(Field::Step, (turn.steps_before + 1).into());
        }
        record.merge(&self.facts);
        record
    }

    /// Sets `wait_ms`, and takes out what cannot be believed.
    pub fn conclude(&self, record: &mut Record) {
        let lead_ms = record.number(Field::LeadMs).unwrap_or(0.0);
        record.measure(
            Field::WaitMs,
            record
                .number(Field::FirstPaintMs)
                .map(|paint_ms| lead_ms + paint_ms),
        );
        if self.turn.is_answered {
            record.set_missing(Field::WaitMs, "turn_answered");
        }
        if let Some(reason) = self.lost_to {
            record.set_missing(Field::Outcome, reason);
            record.set_missing(Field::TotalMs, reason);
        }
        let Some(since) = self.untrusted_since else {
            return;
        };
        for (field, value) in record.clone().iter() {
            let is_early_mark = (Field::LeadMs..=Field::WaitMs).contains(&field)
                && !matches!(value, Value::Number(ms) if *ms > since - self.start_at && field != Field::LeadMs);
            let is_duration = (Field::LeadMs..=Field::TokensPerS).contains(&field)
                && !matches!(field, Field::Chunks | Field::Events);
            if (is_duration && !is_early_mark) || field == Field::Rhythm {
                record.set_missing(field, "clock");
            }
        }
    }

    fn write_headers_time(&self, record: &mut Record) {
        let Some(resolved_at) = self.headers_at else {
            return;
        };
        // Zero means that the browser hides it: another origin, without Timing-Allow-Origin.
        match self.response_start_at.filter(|&at| at > 0.0) {
            Some(at) => record.measure(
                Field::HeadersMs,
                Some((at.min(resolved_at) - self.start_at).max(0.0)),
            ),
            // Firefox resolves `fetch` at the first byte of the body.
            None if record.text(Field::Browser) == Some("firefox") => {
                record.set_missing(Field::HeadersMs, "no_resource_timing")
            }
            None => record.measure(Field::HeadersMs, Some(resolved_at - self.start_at)),
        }
    }
}
