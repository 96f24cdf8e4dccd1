//! Chromium's Element Timing says when a block's first text reached the display, which no callback
//! of ours can. It needs an attribute on that block, the only change that the kit makes to a page.

use wasm_bindgen::JsValue;

use super::page;
use crate::platform::handles::has_entry_type;
use crate::platform::js::Js;

const ATTRIBUTE: &str = "elementtiming";
const IDENTIFIER: &str = "firstink";

#[must_use = "the attribute is removed when this is dropped"]
pub struct ElementTiming {
    block: JsValue,
    /// The attribute is not the app's own.
    is_ours: bool,
}

impl ElementTiming {
    /// Must run between layout and paint. No entry comes if the block has shown text before.
    pub fn request(text: &JsValue) -> Option<Self> {
        let block = has_entry_type("element").then(|| page::block_of(text)).filter(JsValue::is_truthy)?;
        let is_ours = !block.ask("hasAttribute", ATTRIBUTE).is_truthy();
        if is_ours {
            block.invoke("setAttribute", &[&ATTRIBUTE.into(), &IDENTIFIER.into()]);
        }
        Some(Self { block, is_ours })
    }

    /// The time in an entry, if the entry is about this block and the frame at `frame_at`.
    pub fn time_in(&self, entry: &JsValue, frame_at: f64) -> Option<f64> {
        let element = entry.field("element");
        // An app that renders Markdown may have replaced the block by now.
        let is_replaced =
            element.is_null() && !page::is_connected(&self.block) && entry.text("identifier") == IDENTIFIER;
        let at = entry.number("renderTime").filter(|at| (-20.0..250.0).contains(&(at - frame_at)));
        at.filter(|_| is_replaced || element == self.block)
    }
}

impl Drop for ElementTiming {
    fn drop(&mut self) {
        if self.is_ours {
            self.block.ask("removeAttribute", ATTRIBUTE);
        }
    }
}
