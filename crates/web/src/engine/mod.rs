//! The kit's state, and the one way into it. Every callback of the browser goes through [`with`].

mod lifecycle;
mod requests;
mod results;
mod sockets;

use std::cell::RefCell;
use std::rc::Rc;

use firstink_core::Record;
use wasm_bindgen::JsValue;

use crate::answer::Answer;
use crate::deliver::Delivery;
use crate::facts;
use crate::outbox::Outbox;
use crate::platform::handles::Listener;
use crate::platform::js;
use crate::settings::Settings;
use crate::turn::Turns;
use lifecycle::Watch;

thread_local! {
    static ENGINE: RefCell<Option<Engine>> = const { RefCell::new(None) };
}

/// A Rust front end's callback.
pub type OnRecord = Rc<dyn Fn(&Record)>;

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
    deliveries: Vec<Delivery>,
    /// The page may be about to go, so the next deliveries cannot wait their turn.
    is_leaving: bool,
    /// Functions to call once all that has ended is sent.
    flushes: Vec<JsValue>,
    flushed_at: f64,
    outbox: Outbox,
    pub on_record: Option<OnRecord>,
}

/// Creates the engine if there is none.
pub fn start() {
    ENGINE.with(|cell| {
        if let Ok(mut engine) = cell.try_borrow_mut() {
            engine.get_or_insert_with(Engine::new);
        }
    });
}

/// Runs `work` on the engine, then hands over the records that it finished.
pub fn with(work: &mut dyn FnMut(&mut Engine)) {
    let mut has_errands = false;
    borrow(&mut |engine| {
        work(engine);
        has_errands = !engine.deliveries.is_empty() || engine.is_leaving || !engine.flushes.is_empty();
    });
    if has_errands {
        results::deliver();
    }
}

/// After a panic the cell stays borrowed, which switches the kit off for good.
fn borrow(work: &mut dyn FnMut(&mut Engine)) {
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
            deliveries: Vec::new(),
            is_leaving: false,
            flushes: Vec::new(),
            flushed_at: 0.0,
            outbox: Outbox::new(Self::on_beacon_reply, |engine, _| engine.outbox.resume()),
            on_record: None,
        }
    }

    pub fn configure(&mut self, options: &JsValue) {
        self.settings = Settings(options.clone());
        self.outbox.url = js::string(&facts::beacon_url(options));
        self.listen();
    }
}
