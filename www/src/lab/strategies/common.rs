//! What a strategy declares, and the markup that several strategies use.

use html_escape::encode_text;

use crate::lab::setup::{Pane, Texts};

pub struct Strategy {
    /// The name that a link and the `variant` label use.
    pub name: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    pub css: &'static str,
    pub(super) markup: fn(&Pane, &Texts) -> String,
}

/// The element that gets the answer's text.
pub const ANSWER: &str = r#"<div class="ink-answer" data-slot="answer"></div>"#;

/// A spinning ring and its words, shown while the person waits.
pub fn ring(words: &str) -> String {
    format!(
        r#"<p class="ink-ring" dir="auto" data-show="waiting" aria-busy="true" hidden>{}</p>"#,
        encode_text(words)
    )
}
