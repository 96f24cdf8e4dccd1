//! One answer and its wait on the page. `strategies/mod.rs` explains the attributes.

use leptos::prelude::document;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Element;

use super::reveal::summary;
use crate::lab::markdown::{Completeness, MarkdownView};
use crate::lab::stream::Finish;

/// More new text than this is spread over several steps, so that none blocks the page.
const MAX_STEP_BYTES: usize = 600;

/// What there is to show at one snapshot.
pub struct Snapshot<'a> {
    pub reasoning: &'a str,
    pub answer: &'a str,
    /// The delay before a placeholder has passed.
    pub is_due: bool,
    /// How the stream ended. It is `None` until all text is shown.
    pub finish: Option<Finish>,
}

pub struct TurnView {
    pub root: Element,
    /// The elements that show only at certain times, each with the value of its `data-show`.
    conditional: Vec<(Element, String)>,
    /// The parts of an outline. Each block of the answer replaces one.
    outline_parts: Vec<Element>,
    answer: Option<MarkdownView>,
    reasoning: Option<MarkdownView>,
    summary: Option<MarkdownView>,
}

impl TurnView {
    /// `markup` must come from `strategies::markup`, which escapes all that a user wrote.
    pub fn new(markup: &str) -> Result<Self, JsValue> {
        let root = document().create_element("div")?;
        root.set_inner_html(markup);
        let mut conditional = Vec::new();
        for element in select_all(&root, "[data-show]") {
            let conditions = element.get_attribute("data-show").unwrap_or_default();
            conditional.push((element, conditions));
        }
        let slot = |selector| root.query_selector(selector).ok()?.map(MarkdownView::new);
        Ok(Self {
            conditional,
            outline_parts: select_all(&root, "[data-promise] > *"),
            answer: slot("[data-slot=answer]"),
            reasoning: slot("[data-slot=reasoning]"),
            summary: slot("[data-slot=summary]"),
            root,
        })
    }

    /// Returns false if some text is left for a further step.
    pub fn show(&mut self, snapshot: &Snapshot) -> Result<bool, JsValue> {
        let mut has_caught_up = true;
        if let Some(view) = &mut self.answer {
            let completeness = match snapshot.finish {
                Some(Finish::Whole) => Completeness::Whole,
                _ => Completeness::Partial,
            };
            has_caught_up &= step_towards(view, snapshot.answer, completeness)?;
        }
        // Reasoning is always cut to a length, so it never counts as whole.
        if let Some(view) = &mut self.reasoning {
            has_caught_up &= step_towards(view, snapshot.reasoning, Completeness::Partial)?;
        }
        if let Some(view) = &mut self.summary {
            let text = summary(snapshot.reasoning);
            has_caught_up &= step_towards(view, &text, Completeness::Partial)?;
        }
        self.update_visibility(snapshot)?;
        Ok(has_caught_up)
    }

    fn update_visibility(&self, snapshot: &Snapshot) -> Result<(), JsValue> {
        let has_text =
            |view: &Option<MarkdownView>| view.as_ref().is_some_and(MarkdownView::has_text);
        let is_over = snapshot.finish.is_some();
        let has_failed = snapshot.finish == Some(Finish::Failed);
        let is_after = has_text(&self.answer) || is_over;
        let has_reasoning = has_text(&self.reasoning) || has_text(&self.summary);
        let holds = |condition| match condition {
            "waiting" => (snapshot.is_due || has_reasoning) && !is_after,
            "open" => snapshot.is_due && !is_over,
            "reasoning" => has_reasoning,
            "after" => is_after,
            "done" => is_over && !has_failed,
            _ => has_failed,
        };
        for (element, conditions) in &self.conditional {
            let is_shown = conditions.split(' ').any(holds);
            element.toggle_attribute_with_force("hidden", !is_shown)?;
        }
        let blocks = self.answer.as_ref().map_or(0, MarkdownView::block_count);
        for (index, part) in self.outline_parts.iter().enumerate() {
            part.toggle_attribute_with_force("hidden", index < blocks)?;
        }
        Ok(())
    }
}

/// Shows at most [`MAX_STEP_BYTES`] more of a text. Returns whether all of it is shown now.
fn step_towards(
    view: &mut MarkdownView,
    text: &str,
    completeness: Completeness,
) -> Result<bool, JsValue> {
    let end = text.ceil_char_boundary(view.length() + MAX_STEP_BYTES);
    if end < text.len() {
        view.show(&text[..end], Completeness::Partial)?;
        return Ok(false);
    }
    view.show(text, completeness)?;
    Ok(true)
}

pub fn select_all(root: &Element, selector: &str) -> Vec<Element> {
    let Ok(list) = root.query_selector_all(selector) else {
        return Vec::new();
    };
    (0..list.length())
        .filter_map(|index| list.item(index))
        .map(JsCast::unchecked_into)
        .collect()
}

impl Drop for TurnView {
    fn drop(&mut self) {
        self.root.remove();
    }
}
