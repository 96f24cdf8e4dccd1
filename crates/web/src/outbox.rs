//! Records on their way to the collector: batches, retries and back-off.

use std::mem;

use wasm_bindgen::JsValue;

use crate::platform::handles::{Callback, Handler, Interval};
use crate::platform::js::{self, Js};
use crate::platform::{call, seed};

/// The most records that wait. Beyond it the oldest is dropped.
const MAX_WAITING: usize = 100;

/// A page may have 64 KiB of keepalive requests in flight, and the app may need some of that.
const MAX_BATCH_BYTES: usize = 24_000;

/// The pause after each failure in a row. After the last, what waits is dropped, and the collector is
/// left alone for that long: a blocked one must not fill the console.
const BACK_OFF_MS: [f64; 6] = [1_000.0, 2_000.0, 4_000.0, 15_000.0, 60_000.0, 300_000.0];

/// A collector that hangs counts as failed after this long.
const TIMEOUT_MS: f64 = 15_000.0;

pub struct Outbox {
    pub url: String,
    /// Records as JSON, oldest first.
    waiting: Vec<String>,
    in_flight: Vec<String>,
    failures: usize,
    pause: Option<Interval>,
    on_reply: Callback,
    on_pause_over: Handler,
}

impl Outbox {
    /// The handlers must lead to [`Self::reply`] and [`Self::resume`].
    pub fn new(on_reply: Handler, on_pause_over: Handler) -> Self {
        let on_reply = Callback::new(on_reply);
        Self {
            url: String::new(),
            waiting: Vec::new(),
            in_flight: Vec::new(),
            failures: 0,
            pause: None,
            on_reply,
            on_pause_over,
        }
    }

    /// Returns false if an older record had to make room.
    pub fn add(&mut self, json: String) -> bool {
        let has_room = self.waiting.len() < MAX_WAITING;
        if !has_room {
            self.waiting.remove(0);
        }
        if !self.url.is_empty() {
            self.waiting.push(json);
        }
        has_room
    }

    pub fn is_sending(&self) -> bool {
        !self.in_flight.is_empty()
    }

    pub fn clear(&mut self) {
        self.waiting.clear();
        self.in_flight.clear();
    }

    /// Sends the next batch, unless one is under way or the collector is being left alone.
    pub fn send(&mut self) {
        if !self.is_sending() && self.pause.is_none() && !self.waiting.is_empty() {
            let count = batch_length(&self.waiting);
            for _ in 0..count {
                self.in_flight.push(self.waiting.remove(0));
            }
            // After a failure, try without keepalive: its quota may be what failed.
            let reply = post(&self.url, &self.in_flight, self.failures == 0);
            reply.invoke("then", &[&self.on_reply.function, &self.on_reply.function]);
        }
    }

    /// The page may be about to go: sends all that waits. It stays in the outbox in case the page
    /// lives on and a refusal could be mended; the collector stores a record once.
    pub fn send_all(&mut self) {
        self.pause = None;
        self.failures = 0;
        self.send();
        let mut rest = &self.waiting[..];
        while let Some((batch @ [_, ..], later)) = rest.split_at_checked(batch_length(rest)) {
            post(&self.url, batch, true).invoke("catch", &[&crate::platform::global("Boolean")]);
            rest = later;
        }
    }

    /// Takes a response, or the error of a request that failed. Returns whether the batch is stored.
    pub fn reply(&mut self, reply: &JsValue) -> bool {
        let status = reply.number("status").unwrap_or(0.0) as u16;
        let mut batch = mem::take(&mut self.in_flight);
        if matches!(status, 0 | 408 | 429 | 500..) {
            let pause_ms = BACK_OFF_MS[self.failures.min(BACK_OFF_MS.len() - 1)];
            self.failures += 1;
            if self.failures < BACK_OFF_MS.len() {
                batch.append(&mut self.waiting);
                self.waiting = batch;
            }
            // Up to a quarter more, so that all pages do not return at once.
            self.pause = Some(Interval::new(pause_ms * (1.0 + f64::from(seed()[0]) / 1024.0), self.on_pause_over));
        } else {
            self.failures = 0;
            self.send();
        }
        (200..300).contains(&status)
    }

    pub fn resume(&mut self) {
        self.pause = None;
        self.send();
    }
}

/// How many of the first records fit in one batch; at least one, if there is one.
fn batch_length(records: &[String]) -> usize {
    let mut bytes = 0;
    let fitting = records.iter().take_while(|record| {
        bytes += record.len() + 1;
        bytes <= MAX_BATCH_BYTES
    });
    fitting.count().max(1).min(records.len())
}

/// A string body goes as `text/plain`, which needs no preflight. Unlike `sendBeacon`, this sends no
/// cookies and tells us the outcome.
fn post(url: &str, records: &[String], keepalive: bool) -> JsValue {
    let mut body = String::new();
    for record in records {
        body.push(if body.is_empty() { '[' } else { ',' });
        body.push_str(record);
    }
    body.push(']');
    let options = js::parse(r#"{"method":"POST","credentials":"omit","referrerPolicy":"strict-origin"}"#);
    options.put("body", &body.into());
    options.put("keepalive", &keepalive.into());
    options.put("signal", &crate::platform::global("AbortSignal").invoke("timeout", &[&TIMEOUT_MS.into()]));
    call("fetch", &[&url.into(), &options])
}
