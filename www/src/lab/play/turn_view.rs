//! One answer and its wait on the page. `strategies/mod.rs` explains the attributes.

use leptos::prelude::document;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Element;

use super::reveal::summary;
use crate::lab::markdown::MarkdownView;
use crate::lab::stream::Finish;

/// More new text than this is spread over several steps, so that none blocks the page.
const MAX_STEP_BYTES: usize = 600;

/// What there is to show at one moment.
pub struct Moment<'a> {
    pub reasoning: &'a str,
    pub answer: &'a str,
    /// The delay before a placeholder has passed.
    pub is_due: bool,
    /// `None` until all is shown.
    pub finish: Option<Finish>,
}

pub struct TurnView {
    pub root: Element,
    /// Each with its `data-show`.
    cued: Vec<(Element, String)>,
    promises: Vec<Element>,
    answer: Option<MarkdownView>,
    reasoning: Option<MarkdownView>,
    summary: Option<MarkdownView>,
}

impl TurnView {
    /// `markup` must come from `strategies::markup`, which escapes all that a user wrote.
    pub fn new(markup: &str) -> Result<Self, JsValue> {
        let root = document().create_element("div")?;
        root.set_inner_html(markup);
        let all = |selector: &str| {
            let list = root.query_selector_all(selector).ok();
            (0..).map_while(move |index| {
                Some(list.as_ref()?.item(index)?.unchecked_into::<Element>())
            })
        };
        let slot = |name| {
            all(&format!("[data-slot={name}]"))
                .next()
                .map(MarkdownView::new)
        };
        Ok(Self {
            cued: all("[data-show]")
                .filter_map(|it| Some((it.clone(), it.get_attribute("data-show")?)))
                .collect(),
            promises: all("[data-promise] > *").collect(),
            answer: slot("answer"),
            reasoning: slot("reasoning"),
            summary: slot("summary"),
            root,
        })
    }

    /// Returns whether it has caught up with the moment.
    pub fn show(&mut self, moment: &Moment) -> Result<bool, JsValue> {
        let in_short = if self.summary.is_some() {
            summary(moment.reasoning)
        } else {
            String::new()
        };
        let mut is_current = true;
        // Reasoning is always cut to a length.
        let is_answer_whole = moment.finish == Some(Finish::Whole);
        for (view, text, is_whole) in [
            (&mut self.answer, moment.answer, is_answer_whole),
            (&mut self.reasoning, moment.reasoning, false),
            (&mut self.summary, &in_short, false),
        ] {
            let Some(view) = view else { continue };
            let end = text.ceil_char_boundary(view.length() + MAX_STEP_BYTES);
            view.show(&text[..end], is_whole && end == text.len())?;
            is_current &= end == text.len();
        }

        let has_text =
            |view: &Option<MarkdownView>| view.as_ref().is_some_and(MarkdownView::has_text);
        let is_over = moment.finish.is_some();
        let has_failed = moment.finish == Some(Finish::Failed);
        let is_after = has_text(&self.answer) || is_over;
        let has_reasoning = has_text(&self.reasoning) || has_text(&self.summary);
        let is_on = |cue| match cue {
            "waiting" => (moment.is_due || has_reasoning) && !is_after,
            "open" => moment.is_due && !is_over,
            "reasoning" => has_reasoning,
            "after" => is_after,
            "done" => is_over && !has_failed,
            _ => has_failed,
        };
        for (element, cues) in &self.cued {
            element.toggle_attribute_with_force("hidden", !cues.split(' ').any(is_on))?;
        }
        let blocks = self.answer.as_ref().map_or(0, MarkdownView::block_count);
        for (index, promise) in self.promises.iter().enumerate() {
            promise.toggle_attribute_with_force("hidden", index < blocks)?;
        }
        Ok(is_current)
    }
}

impl Drop for TurnView {
    fn drop(&mut self) {
        self.root.remove();
    }
}
