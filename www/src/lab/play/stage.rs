//! The scrolling part of a pane.

use leptos::prelude::document;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, HtmlElement};

use super::take::Take;

/// Scroll positions are rounded.
const SLACK_PX: i32 = 3;

/// Room under the last line.
const MARGIN_PX: i32 = 14;

const NO_SKELETON: &str = ".ink-turn > :not([data-firstink-skeleton])";

pub struct Stage {
    pub root: Element,
    prompt: Element,
    /// A second one is "the deeper one".
    pub takes: Vec<Take>,
    /// The scroll position at which the end of the text was in view, when we last looked.
    end_px: i32,
}

impl Stage {
    pub fn new() -> Result<Self, JsValue> {
        let (root, prompt) = (
            document().create_element("div")?,
            document().create_element("p")?,
        );
        for (name, value) in [("class", "stage"), ("role", "region"), ("tabindex", "0")] {
            root.set_attribute(name, value)?;
        }
        for (name, value) in [("class", "ink-prompt"), ("dir", "auto")] {
            prompt.set_attribute(name, value)?;
        }
        root.append_child(&prompt)?;
        Ok(Self {
            root,
            prompt,
            takes: Vec::new(),
            end_px: 0,
        })
    }

    pub fn clear(&mut self, prompt: &str) {
        self.takes.clear();
        if self.prompt.text_content().as_deref() != Some(prompt) {
            self.prompt.set_text_content(Some(prompt));
        }
        self.end_px = 0;
    }

    /// A long prompt scrolls, which the keyboard must be able to do too.
    fn let_prompt_take_focus(&self) {
        let scrolls = self.prompt.scroll_height() > self.prompt.client_height();
        if scrolls != self.prompt.has_attribute("tabindex") {
            let _ = match scrolls {
                true => self.prompt.set_attribute("tabindex", "0"),
                false => self.prompt.remove_attribute("tabindex"),
            };
        }
    }

    pub fn add(&mut self, take: Take) -> Result<&mut Take, JsValue> {
        self.root.append_child(&take.view.root)?;
        Ok(self.takes.push_mut(take))
    }

    /// Keeps the end of the text in view, but only for a reader who was at the end. While playing, a
    /// lump of text does not push its own start out of view.
    pub fn follow(&mut self, is_playing: bool) {
        self.let_prompt_take_focus();
        let (top_px, height_px) = (self.root.scroll_top(), self.root.client_height());
        let end_px = (self.text_end_px() - height_px).min(self.root.scroll_height() - height_px);
        let was_at_end = top_px >= std::mem::replace(&mut self.end_px, end_px) - SLACK_PX;
        if was_at_end && end_px > top_px && !(is_playing && end_px - top_px > height_px / 2) {
            self.root.set_scroll_top(end_px);
        }
    }

    /// A skeleton may reach further down. Scrolling for it would move the text.
    fn text_end_px(&self) -> i32 {
        let parts = self
            .takes
            .last()
            .and_then(|take| take.view.root.query_selector_all(NO_SKELETON).ok());
        let parts = (0..)
            .map_while(|index| Some(parts.as_ref()?.item(index)?.unchecked_into::<HtmlElement>()));
        parts
            .map(|part| part.offset_top() + part.offset_height() + MARGIN_PX)
            .max()
            .unwrap_or(0)
    }
}
