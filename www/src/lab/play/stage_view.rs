//! The scrolling part of a pane.

use leptos::prelude::document;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, HtmlElement};

use super::playback::Playback;
use super::turn_view::select_all;

/// Browsers round scroll positions, so a reader this near to the end counts as being there.
const SLACK_PX: i32 = 3;

/// Room under the last line.
const MARGIN_PX: i32 = 14;

const NO_SKELETON: &str = ".ink-turn > :not([data-firstink-skeleton])";

/// How far a stage may scroll to keep the end of its text in view.
#[derive(Clone, Copy, PartialEq)]
pub enum Scroll {
    AnyDistance,
    /// At most half of its height, so that a large chunk does not push its own start out of view.
    SmallStepsOnly,
}

pub struct StageView {
    pub root: Element,
    prompt: Element,
    /// The pane's first answer, and then its deeper one if that was asked for.
    pub playbacks: Vec<Playback>,
    /// The scroll position at which the end of the text was in view, when we last looked.
    end_px: i32,
}

impl StageView {
    pub fn new() -> Result<Self, JsValue> {
        let root = document().create_element("div")?;
        let prompt = document().create_element("p")?;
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
            playbacks: Vec::new(),
            end_px: 0,
        })
    }

    pub fn clear(&mut self, prompt: &str) {
        self.playbacks.clear();
        if self.prompt.text_content().as_deref() != Some(prompt) {
            self.prompt.set_text_content(Some(prompt));
        }
        self.end_px = 0;
    }

    /// A long prompt scrolls, which the keyboard must be able to do too.
    fn let_prompt_take_focus(&self) {
        let scrolls = self.prompt.scroll_height() > self.prompt.client_height();
        let is_focusable = self.prompt.has_attribute("tabindex");
        if scrolls && !is_focusable {
            let _ = self.prompt.set_attribute("tabindex", "0");
        } else if !scrolls && is_focusable {
            let _ = self.prompt.remove_attribute("tabindex");
        }
    }

    pub fn add(&mut self, playback: Playback) -> Result<&mut Playback, JsValue> {
        self.root.append_child(&playback.view.root)?;
        Ok(self.playbacks.push_mut(playback))
    }

    /// Keeps the end of the text in view, but only for a reader who was at the end.
    pub fn follow_text(&mut self, scroll: Scroll) {
        self.let_prompt_take_focus();
        let top_px = self.root.scroll_top();
        let height_px = self.root.client_height();
        let end_px = self.text_end_px().min(self.root.scroll_height()) - height_px;
        let was_at_end = top_px >= self.end_px - SLACK_PX;
        self.end_px = end_px;
        let distance_px = end_px - top_px;
        let is_too_far = scroll == Scroll::SmallStepsOnly && distance_px > height_px / 2;
        if was_at_end && distance_px > 0 && !is_too_far {
            self.root.set_scroll_top(end_px);
        }
    }

    /// Where the text ends. A skeleton may reach further down, but scrolling for it would move the text.
    fn text_end_px(&self) -> i32 {
        let Some(playback) = self.playbacks.last() else {
            return 0;
        };
        let parts = select_all(&playback.view.root, NO_SKELETON);
        let bottom_px = |part: &Element| {
            let part: &HtmlElement = part.unchecked_ref();
            part.offset_top() + part.offset_height() + MARGIN_PX
        };
        parts.iter().map(bottom_px).max().unwrap_or(0)
    }
}
