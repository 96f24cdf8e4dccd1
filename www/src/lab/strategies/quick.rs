use html_escape::encode_text;

use super::common::{ANSWER, Strategy, ring};

pub const STRATEGY: Strategy = Strategy {
    name: "quick",
    title: "Fast answer first",
    summary: "A small model answers at once, and the slow one only on request.",
    css: include_str!("quick.css"),
    markup: |_, texts| {
        let ring = ring(&texts.waiting);
        let deeper = encode_text(&texts.deeper);
        format!(
            r#"{ring}
{ANSWER}
<button type="button" dir="auto" data-show="done" data-action="deeper" hidden>{deeper}</button>"#
        )
    },
};
