//! "Copy this strategy": one HTML file that works as it is.

use html_escape::encode_text;
use serde_json::json;

use super::markdown::spoken;
use super::setup::{Pane, Reveal, Setup};
use super::strategies::{COMMON_CSS, markup};

const PLAYER: &str = include_str!("../../js/turn.js");

/// The example needs no more of a text.
const MAX_EXAMPLE_BYTES: usize = 1_000;

pub fn snippet(setup: &Setup, pane: &Pane) -> String {
    let (strategy, variant) = (pane.strategy(), pane.variant());
    let short = |text: &str| spoken(&text[..text.ceil_char_boundary(MAX_EXAMPLE_BYTES)]);
    let texts = &setup.texts;
    let (reasoning, answer) = match strategy.name {
        "thinking" => (short(&texts.reasoning), short(&texts.answer)),
        "quick" => (String::new(), short(&texts.quick_answer)),
        _ => (String::new(), short(&texts.answer)),
    };
    let example = json!({"reasoning": reasoning, "content": answer})
        .to_string()
        .replace('<', "\\u003c");
    let (reveal, hold) = if pane.holds_answer() {
        (Reveal::Raw, " data-hold=\"true\"")
    } else {
        (pane.reveal, "")
    };
    format!(
        include_str!("snippet.html"),
        title = encode_text(strategy.title),
        variant = variant,
        look = setup.look.declarations().join("\n  "),
        css = [COMMON_CSS, strategy.css].join("\n"),
        settings = format!(
            r#"data-reveal="{}" data-smooth-ms="{}" data-delay-ms="{}"{hold}"#,
            reveal.name(),
            pane.smooth_ms,
            pane.delay_ms
        ),
        markup = markup(pane, texts),
        player = PLAYER,
        example = example,
    )
}
