use html_escape::encode_text;

use super::common::{ANSWER, Strategy};

pub const STRATEGY: Strategy = Strategy {
    name: "thinking",
    title: "Rendered thinking",
    summary: "Shows the model's reasoning while it lasts: open on the first turn, collapsed afterwards.",
    css: include_str!("thinking.css"),
    markup: |pane, texts| {
        let open = if pane.is_first_turn { " open" } else { "" };
        let slot = if pane.is_summary {
            "summary"
        } else {
            "reasoning"
        };
        let thinking = encode_text(&texts.thinking);
        let thought = encode_text(&texts.thought);
        // No white space may stand beside the labels. Firefox would draw it, and JSX would drop it.
        let labels = [
            format!(
                r#"<span dir="auto" data-show="waiting" aria-busy="true" hidden>{thinking}</span>"#
            ),
            format!(r#"<span dir="auto" data-show="after" hidden>{thought}</span>"#),
        ]
        .concat();
        format!(
            r#"<details data-show="waiting reasoning"{open} hidden>
  <summary>{labels}</summary>
  <div class="ink-thoughts" data-show="reasoning" tabindex="0" hidden><div data-slot="{slot}"></div></div>
</details>
{ANSWER}"#
        )
    },
};
