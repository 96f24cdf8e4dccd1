use super::common::{ANSWER, Strategy};

pub const STRATEGY: Strategy = Strategy {
    name: "flow",
    title: "Continuous skeleton",
    summary: "The text is written over the bars, line by line. Nothing moves.",
    css: include_str!("flow.css"),
    markup: |_, _| {
        format!(
            r#"<div class="ink-bars" data-show="open" data-firstink-skeleton aria-busy="true" hidden>
  {}
</div>
{ANSWER}"#,
            "<i></i>".repeat(7)
        )
    },
};
