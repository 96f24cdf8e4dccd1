//! The kit's state, and the one way into it. Every callback of the browser goes through [`with`].

mod connections;
mod gestures;
mod lifecycle;
mod results;
mod searching;
mod shared;

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Function;
use lifecycle::Watch;
use wasm_bindgen::prelude::*;
use web_sys::Element;

use crate::answer::Answer;
use crate::browser::{Listener, outside_zone};
use crate::channels::KnownChannels;
use crate::connection::Connection;
use crate::deliver::{Outbox, create_outbox};
use crate::screen::Question;
use crate::settings::Settings;
use crate::turn::turns::Turns;
use crate::turn_search::TurnSearch;

thread_local! {
    static ENGINE: RefCell<Option<Engine>> = const { RefCell::new(None) };

    /// A copy of the engine's settings, which can still be read after the engine has failed.
    static LAST_SETTINGS: RefCell<Option<Settings>> = const { RefCell::new(None) };
}

pub struct Engine {
    settings: Settings,
    turns: Turns<Rc<Question>>,
    /// The open connections that may carry an answer, oldest first.
    connections: Vec<Connection>,
    /// The answers whose records are yet to be made, oldest first.
    answers: Vec<Answer>,
    /// The search for the latest question's answer, while that answer may be in no known format.
    search: Option<TurnSearch>,
    channels: KnownChannels,
    /// The latest turn that was meant to send, until it has a record or a reason for having none.
    unexplained_turn: Option<u32>,
    /// When the module arrived. The screen was not watched before.
    ready_at: f64,
    /// The timer and the observers. They exist only while a person might be waiting.
    watch: Option<Watch>,
    /// The listeners on the page. The list is empty while the kit is stopped.
    listeners: Vec<Listener>,
    last_typed_in: Option<Element>,
    /// When the browser last began to leave the page.
    leaving_at: f64,
    /// The callbacks of `flush`, which are called once every answer that has ended is sent.
    flushes: Vec<Function>,
    flushed_at: f64,
    outbox: Outbox,
    beacon_url: String,
}

/// Creates the engine if there is none.
pub fn start() {
    ENGINE.with(|cell| {
        if let Ok(mut engine) = cell.try_borrow_mut() {
            engine.get_or_insert_with(Engine::new);
        }
    });
}

/// Runs `work` on the engine. After a panic or an exception the cell stays borrowed, which switches
/// the kit off for good.
pub fn with(work: &mut dyn FnMut(&mut Engine)) {
    ENGINE.with(|cell| {
        if let Ok(Some(engine)) = cell.try_borrow_mut().as_deref_mut() {
            work(engine);
        }
    });
}

/// Runs `work` as [`with`] does, but outside the app's zone. If the kit fails, the app sees no error,
/// and debug mode reports the failure.
pub fn guarded(work: &mut dyn FnMut(&mut Engine)) {
    if let Err(error) = outside_zone(|| with(work))
        && let Some(settings) = LAST_SETTINGS.with_borrow(Clone::clone)
    {
        settings.explain("kit_failed", &error);
    }
}

/// Wraps a handler as a function of one argument for the browser to call. The function lives for as
/// long as JavaScript holds it.
fn callback(handler: fn(&mut Engine, &JsValue)) -> Function {
    let run = move |argument: JsValue| guarded(&mut |engine| handler(engine, &argument));
    let closure = Closure::<dyn Fn(JsValue)>::new(run);
    closure.into_js_value().unchecked_into()
}

impl Engine {
    fn new() -> Self {
        Self {
            settings: Settings::default(),
            turns: Turns::new(js_sys::Math::random),
            connections: Vec::new(),
            answers: Vec::new(),
            search: None,
            channels: KnownChannels::default(),
            unexplained_turn: None,
            ready_at: 0.0,
            watch: None,
            listeners: Vec::new(),
            last_typed_in: None,
            leaving_at: f64::NEG_INFINITY,
            flushes: Vec::new(),
            flushed_at: 0.0,
            outbox: create_outbox(),
            beacon_url: String::new(),
        }
    }

    pub fn configure(&mut self, settings: &Settings) {
        LAST_SETTINGS.set(Some(settings.clone()));
        self.settings = settings.clone();
        self.turns.sample_rate = settings.sample_rate();
        self.beacon_url = self.outbox.configure(settings);
        self.listen();
    }
}
