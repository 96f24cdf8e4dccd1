//! What a gesture may have sent, and what the page did with it. The text stays in the page.

use std::cell::{Cell, RefCell};

use js_sys::JsString;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Node};

use super::page;
use crate::turn::Intent;

const CONTROL: &str = "button,a,input,[role],[onclick],[tabindex]";
const COMPOSER: &str = "textarea,[contenteditable],form input";

#[wasm_bindgen]
extern "C" {
    /// A trusted click, submit or Enter, as `js/tap/gestures.js` reports it.
    pub type GestureEvent;

    #[wasm_bindgen(method, getter = type)]
    pub fn kind(this: &GestureEvent) -> String;

    /// The count is zero for a click that was made with a key.
    #[wasm_bindgen(method, getter = detail)]
    pub fn click_count(this: &GestureEvent) -> u32;

    #[wasm_bindgen(method, getter)]
    pub fn target(this: &GestureEvent) -> Node;
}

/// Guesses what a gesture was meant to do. Returns `None` for a click into a text box, which is part
/// of typing.
pub fn intent_of(gesture: &GestureEvent) -> Option<Intent> {
    let target = gesture.target();
    let is_in_text_box = page::text_box_around(&target).is_some();
    match gesture.kind().as_str() {
        "submit" => Some(Intent::Send),
        "keydown" if is_in_text_box => Some(Intent::Send),
        "keydown" => Some(Intent::Control),
        _ if is_in_text_box => None,
        _ => Some(intent_of_click(&target)),
    }
}

fn intent_of_click(target: &Node) -> Intent {
    if page::nearest(target, CONTROL).is_none() {
        Intent::Idle
    } else if page::is_stop_button(target) {
        Intent::Stop
    } else if page::is_send_button(target) {
        Intent::Send
    } else {
        Intent::Control
    }
}

pub struct Question {
    pub asked_at: f64,
    /// What was clicked or typed in.
    pub control: Node,
    /// The text in the box, or the words of a suggestion. It may be empty.
    pub text: JsString,
    /// The name of the text box, if the text was typed in one.
    pub box_name: Option<String>,
    /// The node in which the page has repeated the text.
    pub echo: RefCell<Option<Node>>,
    /// When the person went to another conversation, and when they moved again.
    pub left_at: Cell<Option<f64>>,
    pub returned_at: Cell<Option<f64>>,
    text_box: Option<Element>,
}

impl Question {
    /// Reads the question from the page. This must run before the app's own handlers, which empty the
    /// box.
    pub fn new(at: f64, control: Node, last_typed_in: Option<&Element>) -> Self {
        let text_box = page::text_box_for(&control, last_typed_in);
        let typed = text_box.as_ref().map(page::words_in);
        let typed = typed.filter(|text| text.length() > 0);
        let box_name = match &text_box {
            Some(text_box) if typed.is_some() => Some(page::name_of_text_box(text_box)),
            _ => None,
        };
        Self {
            asked_at: at,
            box_name,
            text: typed.unwrap_or_else(|| page::suggestion_at(&control)),
            control,
            text_box,
            echo: RefCell::default(),
            left_at: Cell::default(),
            returned_at: Cell::default(),
        }
    }

    pub fn has_text(&self) -> bool {
        self.text.length() > 0
    }

    pub fn is_echoed(&self) -> bool {
        self.echo.borrow().is_some()
    }

    /// Whether the page has taken the text as a message: it has emptied the box, or repeated a suggestion.
    pub fn was_sent(&self) -> bool {
        match (&self.box_name, &self.text_box) {
            (Some(_), Some(text_box)) => {
                !text_box.is_connected() || page::words_in(text_box).length() == 0
            }
            _ => self.is_echoed(),
        }
    }

    /// Whether a node lies in a region that matches a selector. A region that holds the whole chat,
    /// with its text box, does not count.
    pub fn is_in_region(&self, node: &Node, selector: &str) -> bool {
        let Some(region) = page::nearest(node, selector) else {
            return false;
        };
        let input = self.text_box.as_deref().unwrap_or(&self.control);
        // A page may replace its box when the first question turns it into a chat.
        if input.is_connected() {
            !page::is_inside(input, &region)
        } else {
            !page::holds(&region, COMPOSER)
        }
    }

    pub fn is_in_text_box(&self, node: &Node) -> bool {
        let text_box = self.text_box.as_ref();
        text_box.is_some_and(|text_box| text_box.contains(Some(node)))
    }

    /// Notes that the person has gone from one conversation to another. The first move is their
    /// departure, and the next is taken as their return.
    pub fn note_move(&self, at: f64) {
        match self.left_at.get() {
            None => self.left_at.set(Some(at)),
            Some(left_at) if left_at < at && self.returned_at.get().is_none() => {
                self.returned_at.set(Some(at));
            }
            Some(_) => {}
        }
    }
}
