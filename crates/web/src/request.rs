//! The asking side of an answer: when it was asked for, by which turn, under which labels, and how the
//! page's own time fared meanwhile.

use firstink_core::{Field, Record, Role, Value, page_label, route_label};
use js_sys::Object;
use wasm_bindgen::prelude::*;

use crate::browser::{address, wall_offset_ms};
use crate::connection::Connection;
use crate::exchange::{Exchange, path_of};
use crate::facts::{add_exchange, add_labels, add_visit, record_id_of};
use crate::heartbeat::ClockEvent;
use crate::settings::Settings;

/// A script that runs for less than this is not slow.
const SLOW_SCRIPT_MS: f64 = 50.0;

/// The browser starts timing a request this long after the tap has stamped it.
const TIMING_STARTS_MS: std::ops::Range<f64> = -2.0..50.0;

#[wasm_bindgen(module = "/js/timings.js")]
extern "C" {
    #[wasm_bindgen(js_name = nameOfScript)]
    fn name_of_script(script: &JsValue, exchange: &Exchange) -> String;
}

#[derive(Clone)]
pub struct Request {
    pub turn: u32,
    /// When the turn's gesture was made, or else when the request started.
    pub asked_at: f64,
    pub start_at: f64,
    /// What the app says about the answer. It overrides what the stream says.
    pub labels: Record,
    /// The object that the record's id is kept on.
    pub id_owner: JsValue,
    /// The connection that carries the answer.
    pub exchange: Exchange,
    /// The connection was made for this answer, so that its headers speak of it.
    pub has_own_connection: bool,
    pub headers_at: Option<f64>,
    page: String,
    wall_offset_ms: f64,
    sample_rate: f64,
    /// From Resource Timing, which is right even when the main thread was blocked.
    response_start_at: Option<f64>,
    /// Unknown if the request started before the module was there.
    blocked_ms: Option<f64>,
    slow_script: Option<(String, f64)>,
    untrusted_since: Option<f64>,
}

impl Request {
    /// A request that starts at `at`, and whose answer comes on a connection that is not its own.
    /// `ready_at` is when the module arrived.
    pub fn new(at: f64, exchange: &Exchange, settings: &Settings, ready_at: f64) -> Self {
        let mut labels = Record::default();
        add_labels(&settings.labels(), &mut labels);
        add_labels(&exchange.labels(), &mut labels);
        Self {
            turn: 0,
            asked_at: at,
            start_at: at,
            labels,
            id_owner: Object::new().into(),
            exchange: exchange.clone(),
            has_own_connection: false,
            headers_at: None,
            page: address(),
            wall_offset_ms: wall_offset_ms(),
            sample_rate: settings.sample_rate(),
            response_start_at: None,
            blocked_ms: (at >= ready_at).then_some(0.0),
            slow_script: None,
            untrusted_since: None,
        }
    }

    /// Says that a connection was made for this very request.
    pub fn own(&mut self, connection: &Connection) {
        self.start_at = connection.start_at;
        self.headers_at = connection.headers_at;
        self.exchange = connection.exchange.clone();
        self.id_owner = connection.exchange.clone().into();
        self.has_own_connection = true;
    }

    /// Takes over what was noted since the turn's first request, when this one was not known yet.
    pub fn continue_from(&mut self, first: &Self) {
        *self = Self {
            start_at: self.start_at,
            exchange: self.exchange.clone(),
            id_owner: self.id_owner.clone(),
            ..first.clone()
        };
    }

    pub fn apply_clock_event(&mut self, event: &ClockEvent, now: f64) {
        match *event {
            ClockEvent::Blocked { ms } => {
                self.blocked_ms = self.blocked_ms.map(|sum| sum + ms.min(now - self.start_at));
            }
            ClockEvent::Jumped { since } => {
                self.untrusted_since.get_or_insert(since);
            }
        }
    }

    /// Takes the browser's timing of a response if it is this request's, and says whether it is.
    pub fn take_response_timing(&mut self, url: &str, start_at: f64, ms: f64) -> bool {
        let is_ours = self.response_start_at.is_none()
            && TIMING_STARTS_MS.contains(&(start_at - self.start_at))
            && url == self.exchange.url();
        if is_ours {
            self.response_start_at = Some(start_at + ms);
        }
        is_ours
    }

    /// A script has held up a frame.
    pub fn take_script_timing(&mut self, script: &JsValue, start_at: f64, ms: f64) {
        let longest_ms = self.slow_script.as_ref().map_or(SLOW_SCRIPT_MS, |it| it.1);
        if start_at + ms > self.asked_at && ms > longest_ms {
            self.slow_script = Some((name_of_script(script, &self.exchange), ms));
        }
    }

    pub fn write_to(&self, record: &mut Record) {
        record.set_text(Field::Id, &record_id_of(&self.id_owner));
        record.set_text(Field::Vantage, "browser");
        record.set_number(Field::Time, (self.start_at + self.wall_offset_ms).floor());
        record.set_text(Field::Route, &route_label(&path_of(&self.exchange.url())));
        record.set_text(Field::Page, &page_label(&path_of(&self.page)));
        add_visit(record);
        if self.has_own_connection {
            add_exchange(&self.exchange, record);
            self.write_headers_time(record);
        }
        record.measure(Field::BlockedMs, self.blocked_ms);
        if let Some((name, ms)) = &self.slow_script {
            record.set_text(Field::SlowScript, name);
            record.measure(Field::SlowScriptMs, Some(*ms));
        }
        if self.sample_rate < 1.0 {
            record.set_number(Field::SampleRate, self.sample_rate);
        }
    }

    /// Takes out what was measured after the clock had jumped.
    pub fn remove_untrusted(&self, record: &mut Record) {
        let Some(since) = self.untrusted_since else {
            return;
        };
        for (field, value) in record.clone().iter() {
            let is_late = matches!(value, Value::Number(ms) if *ms > since - self.start_at);
            let is_untrusted = match field.role() {
                Role::Mark => is_late,
                Role::StreamTiming => true,
                _ => false,
            };
            if is_untrusted || field == Field::Rhythm {
                record.set_missing(field, "clock");
            }
        }
    }

    fn write_headers_time(&self, record: &mut Record) {
        let Some(resolved_at) = self.headers_at else {
            return;
        };
        // Firefox resolves `fetch` at the first byte of the body.
        if self.response_start_at.is_none() && record.text(Field::Browser) == Some("firefox") {
            record.set_missing(Field::HeadersMs, "no_resource_timing");
            return;
        }
        let at = self
            .response_start_at
            .unwrap_or(resolved_at)
            .min(resolved_at);
        record.measure(Field::HeadersMs, Some((at - self.start_at).max(0.0)));
    }
}
