use html_escape::encode_text;

use super::common::{ANSWER, Strategy, ring};

pub const STRATEGY: Strategy = Strategy {
    name: "background",
    title: "In the background",
    summary: "Frees the person to do something else, and gives notice when the answer is whole.",
    css: include_str!("background.css"),
    markup: |_, texts| {
        let ring = ring(&texts.background);
        let ready = encode_text(&texts.ready);
        format!(
            r#"{ring}
<p class="ink-notice" dir="auto" data-show="done" hidden>{ready}</p>
{ANSWER}"#
        )
    },
};
