//! Timers, listeners and observers that end when they are dropped.

use wasm_bindgen::prelude::*;

use super::js::Js;
use super::{call, construct};
use crate::engine::{self, Engine};

#[wasm_bindgen(module = "/js/values.js")]
extern "C" {
    fn guarded(callback: &JsValue) -> JsValue;
}

pub type Handler = fn(&mut Engine, &JsValue);

/// A JavaScript function that calls into the engine. Once dropped, calling it does nothing.
pub struct Callback {
    pub function: JsValue,
    _closure: Closure<dyn Fn(JsValue)>,
}

impl Callback {
    pub fn new(handler: Handler) -> Self {
        let closure = Closure::<dyn Fn(JsValue)>::new(move |argument| {
            engine::with(&mut |engine| handler(engine, &argument));
        });
        Self {
            function: guarded(closure.as_ref()),
            _closure: closure,
        }
    }
}

#[must_use = "the timer stops when this is dropped"]
pub struct Interval {
    id: JsValue,
    _callback: Callback,
}

impl Interval {
    pub fn new(every_ms: f64, handler: Handler) -> Self {
        let callback = Callback::new(handler);
        Self {
            id: call("setInterval", &[&callback.function, &every_ms.into()]),
            _callback: callback,
        }
    }
}

impl Drop for Interval {
    fn drop(&mut self) {
        call("clearInterval", &[&self.id]);
    }
}

/// Listens on the global object, in the capture phase, so that no handler of the app can stop it.
#[must_use = "listening stops when this is dropped"]
pub struct Listener {
    event: &'static str,
    callback: Callback,
}

impl Listener {
    pub fn new(event: &'static str, handler: Handler) -> Self {
        let listener = Self {
            event,
            callback: Callback::new(handler),
        };
        listener.pass_to("addEventListener");
        listener
    }

    fn pass_to(&self, function: &str) {
        call(
            function,
            &[&self.event.into(), &self.callback.function, &JsValue::TRUE],
        );
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.pass_to("removeEventListener");
    }
}

/// A mutation, resize or performance observer.
#[must_use = "observing stops when this is dropped"]
pub struct Observer {
    pub inner: JsValue,
    _callback: Callback,
}

impl Observer {
    pub fn new(class: &str, handler: Handler) -> Self {
        let callback = Callback::new(handler);
        Self {
            inner: construct(class, &[&callback.function]),
            _callback: callback,
        }
    }

    pub fn observe(&self, arguments: &[&JsValue]) {
        self.inner.invoke("observe", arguments);
    }

    pub fn disconnect(&self) {
        self.inner.invoke("disconnect", &[]);
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.disconnect();
    }
}
