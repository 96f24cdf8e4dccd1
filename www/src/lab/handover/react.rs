//! A strategy as React components for the AI SDK's `useChat`.

use super::jsx::to_jsx;
use super::template::{css_of, fill, player_with};
use crate::lab::setup::{Pane, Setup, Texts};
use crate::lab::strategies::markup;

const MODULES: [&str; 1] = [include_str!("../../../js/handover/react.js")];

const ONE_ANSWER: &str = "<Answer reply={exchange.reply} />";

const TWO_ANSWERS: &str =
    "<Answer reply={exchange.reply} hasDeeper={!!exchange.deeper} onDeeper={exchange.askDeeper} />
          {exchange.deeper && <DeeperAnswer reply={exchange.deeper} />}";

pub fn react_component(setup: &Setup, pane: &Pane) -> String {
    let texts = &setup.texts;
    let (answers, components) = match pane.deeper() {
        None => (ONE_ANSWER, component("Answer({ reply })", pane, texts)),
        Some(deeper) => {
            let fast = component("Answer({ reply, hasDeeper, onDeeper })", pane, texts);
            let slow = component("DeeperAnswer({ reply })", &deeper, texts);
            (TWO_ANSWERS, format!("{fast}\n{slow}"))
        }
    };
    fill(
        include_str!("component.jsx"),
        &[
            ("title", pane.strategy().title),
            ("variant", &pane.variant()),
            ("design", &design_of(pane)),
            ("answers", answers),
            ("components", &components),
            ("look", &setup.look.declarations().join("\n  ")),
            ("css", &css_of(pane)),
            ("player", player_with(&MODULES).trim_end()),
        ],
    )
}

fn component(signature: &str, pane: &Pane, texts: &Texts) -> String {
    let jsx = to_jsx(&markup(pane, texts));
    let inner = jsx.strip_suffix("</div>").unwrap_or(&jsx);
    let element = format!("{inner}  <Status frame={{frame}} />\n</div>").replace('\n', "\n    ");
    format!(
        "function {signature} {{\n  const frame = useFrame(DESIGN, reply);\n  return (\n    {element}\n  );\n}}\n"
    )
}

/// Writes a pane's settings as the type `Design` of `playback.js`.
fn design_of(pane: &Pane) -> String {
    format!(
        r#"{{ variant: "{}", reveal: "{}", smoothMs: {}, delayMs: {}, holdsAnswer: {}, thinks: {} }}"#,
        pane.variant(),
        pane.effective_reveal().name(),
        pane.smooth_ms,
        pane.delay_ms,
        pane.holds_answer(),
        pane.strategy == "thinking"
    )
}
