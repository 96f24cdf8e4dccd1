use super::common::{ANSWER, Strategy};

pub const STRATEGY: Strategy = Strategy {
    name: "skeleton",
    title: "Skeleton",
    summary: "Grey bars that the text replaces. If they lie elsewhere, the eye has to jump.",
    css: include_str!("skeleton.css"),
    markup: |pane, _| {
        format!(
            r#"<div class="ink-bars" style="margin-top: {}px" data-show="waiting" data-firstink-skeleton aria-busy="true" hidden>
  <i></i><i></i><i></i>
</div>
{ANSWER}"#,
            pane.offset_px
        )
    },
};
