//! The kit's state, and the one way into it. Every callback of the browser goes through [`with`].

mod lifecycle;
mod requests;
mod results;
mod sockets;

use std::cell::RefCell;

use wasm_bindgen::JsValue;

use crate::answer::Answer;
use crate::deliver::Outbox;
use crate::platform::handles::Listener;
use crate::settings::Settings;
use crate::turn::Turns;
use lifecycle::Watch;

thread_local! {
    static ENGINE: RefCell<Option<Engine>> = const { RefCell::new(None) };
}

pub struct Engine {
    settings: Settings,
    /// Oldest first.
    answers: Vec<Answer>,
    turns: Turns,
    /// Routes that have streamed an answer, so that their failures count too.
    model_routes: Vec<String>,
    /// When the module arrived. The screen was not watched before.
    ready_at: f64,
    /// There while a person might be waiting. An idle page has no timer and no observer of ours.
    watch: Option<Watch>,
    /// Empty while the kit is stopped.
    listeners: Vec<Listener>,
    /// The field that was last typed in: the prompt is probably there.
    composer: JsValue,
    /// Functions to call once all that has ended is sent.
    flushes: Vec<JsValue>,
    flushed_at: f64,
    outbox: Outbox,
}

/// Creates the engine if there is none.
pub fn start() {
    ENGINE.with(|cell| {
        if let Ok(mut engine) = cell.try_borrow_mut() {
            engine.get_or_insert_with(Engine::new);
        }
    });
}

/// Runs `work` on the engine. After a panic the cell stays borrowed, which switches the kit off for good.
pub fn with(work: &mut dyn FnMut(&mut Engine)) {
    ENGINE.with(|cell| {
        if let Ok(Some(engine)) = cell.try_borrow_mut().as_deref_mut() {
            work(engine);
        }
    });
}

impl Engine {
    fn new() -> Self {
        Self {
            settings: Settings::default(),
            answers: Vec::new(),
            turns: Turns::default(),
            model_routes: Vec::new(),
            ready_at: 0.0,
            watch: None,
            listeners: Vec::new(),
            composer: JsValue::UNDEFINED,
            flushes: Vec::new(),
            flushed_at: 0.0,
            outbox: Outbox::new(),
        }
    }

    pub fn configure(&mut self, options: &JsValue) {
        self.settings = Settings(options.clone());
        self.outbox.configure(&self.settings);
        self.listen();
    }
}
