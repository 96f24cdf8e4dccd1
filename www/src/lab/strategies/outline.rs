use super::common::{ANSWER, Strategy};
use crate::lab::markdown::{Shape, parse_promise};

pub const STRATEGY: Strategy = Strategy {
    name: "outline",
    title: "Optimistic outline",
    summary: "Guesses the answer's structure, and is flagged when the guess is wrong.",
    css: include_str!("outline.css"),
    markup: |pane, _| {
        let parts: String = parse_promise(&pane.promise)
            .unwrap_or_default()
            .into_iter()
            .map(part)
            .collect();
        format!(
            r#"{ANSWER}
<div data-show="open" data-promise data-firstink-skeleton aria-busy="true" hidden>{parts}
</div>"#
        )
    },
};

fn part(shape: Shape) -> String {
    let (name, bars) = match shape {
        Shape::Heading => ("heading", 1),
        Shape::Text => ("text", 2),
        Shape::List(items) => ("list", items),
        Shape::Code => ("code", 3),
        Shape::Table => ("table", 6),
    };
    format!(
        "\n  <div class=\"ink-bars ink-for-{name}\">{}</div>",
        "<i></i>".repeat(bars)
    )
}
