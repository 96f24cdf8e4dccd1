//! The kit for Rust front ends: the same tap and the same engine, with no loader between them.

use std::collections::BTreeMap;

use firstink_core::Record;
use js_sys::{Promise, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::browser::{now, to_js};
use crate::by_hand::Turn;
use crate::engine;
use crate::exchange::Exchange;
use crate::interest::Interest;
use crate::message::{CHUNK, CONFIGURE, FLUSH, START, STOP, receive, receive_chunk};

type Tap = Closure<dyn Fn(u32, u32, f64, JsValue) -> u32>;

#[wasm_bindgen(module = "/js/tap/index.js")]
extern "C" {
    fn listen(listener: &Tap);
    fn unlisten(listener: &Tap);
}

/// wasm-bindgen ships a JavaScript file only if Rust imports from it, so each file that `index.js`
/// needs is named here with one of its functions.
macro_rules! ship {
    ($($file:literal $function:ident,)*) => {$(
        #[wasm_bindgen(module = $file)]
        extern "C" {
            #[allow(non_snake_case)]
            fn $function();
        }
    )*};
}

ship! {
    "/js/tap/backlog.js" Backlog,
    "/js/tap/body.js" watchBody,
    "/js/tap/eventsource.js" tapEventSource,
    "/js/tap/fetch.js" tapFetch,
    "/js/tap/gestures.js" tapGestures,
    "/js/tap/websocket.js" tapWebSocket,
    "/js/tap/wrap.js" wrapMethod,
    "/js/tap/xhr.js" tapXhr,
}

#[wasm_bindgen]
extern "C" {
    /// The options as a JavaScript object. `js/deliver.js` looks for the `onFinal` hook on it.
    type Hooks;

    #[wasm_bindgen(method, setter = onFinal)]
    fn set_on_final(this: &Hooks, hook: Option<&js_sys::Function>);

    #[wasm_bindgen(method, setter)]
    fn set_labels(this: &Hooks, labels: &JsValue);
}

/// The settings of a [`Kit`]. Each one is optional.
///
/// ```
/// use firstink_web::Options;
///
/// let options = Options::default()
///     .endpoint("http://127.0.0.1:4747")
///     .target("#messages")
///     .matching("/api/ask")
///     .label("surface", "chat")
///     .sample_rate(0.1);
/// ```
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[must_use]
pub struct Options {
    endpoint: Option<String>,
    target: Option<String>,
    #[serde(skip)]
    matches: Vec<String>,
    #[serde(skip)]
    ignored: Vec<String>,
    labels: BTreeMap<String, String>,
    sample_rate: Option<f64>,
}

impl Options {
    /// Sets the collector's URL. Without one, no beacon is sent.
    pub fn endpoint(self, url: &str) -> Self {
        Self {
            endpoint: Some(url.into()),
            ..self
        }
    }

    /// Sets a CSS selector for where answers appear. By default the whole page is watched.
    pub fn target(self, selector: &str) -> Self {
        Self {
            target: Some(selector.into()),
            ..self
        }
    }

    /// Measures requests whose URL contains this text, whatever they answer.
    pub fn matching(mut self, text: &str) -> Self {
        self.matches.push(text.into());
        self
    }

    /// Ignores requests whose URL contains this text, such as those that are reported by hand.
    pub fn ignoring(mut self, text: &str) -> Self {
        self.ignored.push(text.into());
        self
    }

    /// Sets a label, such as `surface` or `variant`, on every record.
    pub fn label(mut self, name: &str, value: &str) -> Self {
        self.labels.insert(name.into(), value.into());
        self
    }

    /// Sets the share of turns that make a record, from 0 to 1.
    pub fn sample_rate(self, rate: f64) -> Self {
        Self {
            sample_rate: Some(rate),
            ..self
        }
    }

    /// Marks a new request as ignored or matched, as the loader does for a JavaScript app.
    fn mark(&self, exchange: &Exchange) {
        let url = exchange.url();
        let is_in = |texts: &[String]| texts.iter().any(|text| url.contains(text));
        exchange.set_ignored(is_in(&self.ignored));
        if is_in(&self.matches) {
            exchange.set_matched(true);
        }
    }
}

/// Measures the answers that the page shows. Keep one for the life of the app.
///
/// ```no_run
/// use firstink_web::{Kit, Options};
///
/// # async fn example() {
/// let mut kit = Kit::install(Options::default().endpoint("http://127.0.0.1:4747"));
///
/// // Labels can change while the app runs.
/// kit.label("variant", "skeleton");
///
/// // Records are sent as they are finished. Before a navigation, the app can wait for that.
/// kit.flush().await;
/// # }
/// ```
#[must_use = "measuring stops, and the page is restored, when this is dropped"]
pub struct Kit {
    hooks: Hooks,
    labels: BTreeMap<String, String>,
    on_final: Option<Closure<dyn Fn(JsValue)>>,
    tap: Tap,
}

impl Kit {
    /// Taps `fetch` and the other transports. Call it before anything else takes a reference to them.
    pub fn install(options: Options) -> Self {
        let settings = to_js(&options);
        let labels = options.labels.clone();
        receive(CONFIGURE, 0, now(), &settings);
        let tap = Tap::new(move |kind, id, at, data: JsValue| {
            if kind == START {
                options.mark(data.unchecked_ref());
            }
            let interest = match kind {
                CHUNK => receive_chunk(id, at, &bytes_of(&data)),
                _ => receive(kind, id, at, &data),
            };
            interest as u32
        });
        listen(&tap);
        Self {
            hooks: settings.unchecked_into(),
            labels,
            on_final: None,
            tap,
        }
    }

    /// Sets a label for the requests that start from now on.
    pub fn label(&mut self, name: &str, value: &str) {
        self.labels.insert(name.into(), value.into());
        self.hooks.set_labels(&to_js(&self.labels));
    }

    /// Calls `callback` with each finished record, in place of any earlier callback.
    pub fn on_record(&mut self, callback: impl Fn(&Record) + 'static) {
        let on_final = self.on_final.insert(Closure::new(move |record: JsValue| {
            if let Ok(record) = serde_wasm_bindgen::from_value(record) {
                callback(&record);
            }
        }));
        self.hooks
            .set_on_final(Some(on_final.as_ref().unchecked_ref()));
    }

    /// Finishes the answers that have ended, and waits until one attempt to send them is over.
    pub async fn flush(&self) {
        let flushed = Promise::new(&mut |resolve, _| {
            if receive(FLUSH, 0, now(), &resolve) == Interest::None {
                resolve.call0(&JsValue::UNDEFINED).unwrap_throw();
            }
        });
        JsFuture::from(flushed).await.unwrap_throw();
    }

    /// Begins an answer that does not come through `fetch`. `target` is a selector for where it will
    /// appear. Answers that are given one `turn_id` share a click.
    pub fn start(&self, target: &str, labels: &[(&str, &str)]) -> Turn {
        Turn::start(target, labels)
    }

    /// Returns the records of the answers under way as they stand now, oldest first. A record has no
    /// outcome while its stream is open.
    pub fn under_way(&self) -> Vec<Record> {
        let mut records = Vec::new();
        engine::with(&mut |engine| records = engine.under_way());
        records
    }
}

impl Drop for Kit {
    fn drop(&mut self) {
        self.hooks.set_on_final(None);
        unlisten(&self.tap);
        receive(STOP, 0, now(), &JsValue::UNDEFINED);
    }
}

fn bytes_of(chunk: &JsValue) -> Vec<u8> {
    match chunk.as_string() {
        Some(text) => text.into_bytes(),
        None => Uint8Array::new(chunk).to_vec(),
    }
}
