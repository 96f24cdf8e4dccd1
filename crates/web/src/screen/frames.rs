//! Two moments of a frame: after its layout, and as near its paint as a page can get.
//!
//! A resize observer runs after all animation frame callbacks and after layout, so it sees whatever
//! the app did for the frame. It is armed from an animation frame callback and disarmed when it
//! runs: armed at any other time, it can raise a "ResizeObserver loop" error in the app. A task of
//! the highest priority then runs right after the paint. The usual second animation frame, or a
//! timer, is late by whatever task happens to come next.

use wasm_bindgen::JsValue;

use crate::platform::handles::{Callback, Handler, Observer};
use crate::platform::js::{self, Js};
use crate::platform::{call, global};

pub struct Frames {
    request: Option<JsValue>,
    on_animation_frame: Callback,
    after_layout: Observer,
    after_paint: Callback,
}

impl Frames {
    pub fn new(after_layout: Handler, after_paint: Handler) -> Self {
        let arm: Handler = |engine, _| {
            if let Some((screen, _)) = engine.screen() {
                screen.frames.request = None;
                screen
                    .frames
                    .after_layout
                    .observe(&[&global("document").field("documentElement")]);
            }
        };
        Self {
            request: None,
            on_animation_frame: Callback::new(arm),
            after_layout: Observer::new("ResizeObserver", after_layout),
            after_paint: Callback::new(after_paint),
        }
    }

    pub fn is_requested(&self) -> bool {
        self.request.is_some()
    }

    /// Asks for `after_layout` to run in the next frame.
    pub fn request(&mut self) {
        self.request.get_or_insert_with(|| {
            call(
                "requestAnimationFrame",
                &[&self.on_animation_frame.function],
            )
        });
    }

    /// `after_layout` must call this first.
    pub fn disarm(&self) {
        self.after_layout.disconnect();
    }

    /// Asks for `after_paint` to run. Returns false where the browser cannot do that.
    pub fn await_paint(&self) -> bool {
        let priority = js::parse(r#"{"priority":"user-blocking"}"#);
        global("scheduler")
            .invoke("postTask", &[&self.after_paint.function, &priority])
            .is_truthy()
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        if let Some(request) = &self.request {
            call("cancelAnimationFrame", &[request]);
        }
    }
}

/// The `paint_method` of a paint that these frames timed.
pub fn method() -> &'static str {
    if global("scheduler").flag("postTask") {
        "post_task"
    } else {
        "resize_observer"
    }
}
