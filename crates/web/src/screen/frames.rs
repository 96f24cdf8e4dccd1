//! Calls back at three moments of a frame: at its start, after its layout, and as near its paint as a
//! page can get.
//!
//! A resize observer runs after all animation frame callbacks and after layout, so it sees whatever
//! the app did for the frame. It is armed from an animation frame callback and disarmed when it
//! runs: armed at any other time, it can raise a "ResizeObserver loop" error in the app. A task of
//! the highest priority then runs right after the paint. The usual second animation frame, or a
//! timer, is late by whatever task happens to come next.

use js_sys::{Function, Object};
use wasm_bindgen::prelude::*;
use web_sys::{Document, ResizeObserver, Window};

/// WebKit has no `scheduler.postTask`, so there a frame counts as painted when the next one starts, but
/// at most this long after its layout. On a busy page the next frame is late, and frames were measured
/// to reach the screen 18 to 30 ms after their layout.
const LAYOUT_TO_SCREEN_MS: f64 = 23.0;

#[wasm_bindgen]
extern "C" {
    type Scheduler;

    #[wasm_bindgen(thread_local_v2, js_namespace = globalThis, js_name = scheduler)]
    static SCHEDULER: Option<Scheduler>;

    #[wasm_bindgen(method, js_name = postTask)]
    fn post_task(this: &Scheduler, task: &Function, options: &TaskOptions);

    type TaskOptions;

    #[wasm_bindgen(method, setter)]
    fn set_priority(this: &TaskOptions, priority: &str);
}

/// What runs at each moment.
pub struct FrameCallbacks {
    pub at_start: Function,
    pub after_layout: Function,
    pub after_paint: Function,
}

pub struct Frames {
    window: Window,
    document: Document,
    callbacks: FrameCallbacks,
    observer: ResizeObserver,
    request: Option<i32>,
    /// When the frame that waits for its paint was laid out. It is used only without
    /// `scheduler.postTask`.
    laid_out_at: Option<f64>,
}

impl Frames {
    pub fn new(document: Document, callbacks: FrameCallbacks) -> Option<Self> {
        Some(Self {
            window: document.default_view()?,
            document,
            observer: ResizeObserver::new(&callbacks.after_layout).ok()?,
            callbacks,
            request: None,
            laid_out_at: None,
        })
    }

    pub fn is_requested(&self) -> bool {
        self.request.is_some()
    }

    /// Asks for `at_start` to run in the next frame.
    pub fn request(&mut self) {
        if self.request.is_none() {
            let at_start = &self.callbacks.at_start;
            self.request = self.window.request_animation_frame(at_start).ok();
        }
    }

    /// `at_start` must call this first. It returns when the frame before was painted, if `after_paint`
    /// could not run for that.
    pub fn start(&mut self, now: f64) -> Option<f64> {
        self.request = None;
        let laid_out_at = self.laid_out_at.take()?;
        Some(now.min(laid_out_at + LAYOUT_TO_SCREEN_MS))
    }

    /// Asks for `after_layout` to run in this frame.
    pub fn arm(&self) {
        if let Some(root) = self.document.document_element() {
            self.observer.observe(&root);
        }
    }

    /// `after_layout` must call this first.
    pub fn disarm(&self) {
        self.observer.disconnect();
    }

    /// Asks to be told of the paint of the frame that has just been laid out.
    pub fn await_paint(&mut self, now: f64) {
        SCHEDULER.with(|scheduler| match scheduler {
            Some(scheduler) => {
                let options: TaskOptions = Object::new().unchecked_into();
                options.set_priority("user-blocking");
                scheduler.post_task(&self.callbacks.after_paint, &options);
            }
            None => {
                self.laid_out_at = Some(now);
                self.request();
            }
        });
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        self.disarm();
        if let Some(request) = self.request {
            self.window.cancel_animation_frame(request).unwrap_throw();
        }
    }
}

/// The `paint_method` of a paint that these frames timed.
pub fn method() -> &'static str {
    if SCHEDULER.with(Option::is_some) {
        "post_task"
    } else {
        "resize_observer"
    }
}
