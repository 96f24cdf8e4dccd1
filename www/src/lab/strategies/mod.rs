//! Ways to fill a wait. Each is HTML and CSS, so that the lab plays the code that a designer copies.
//!
//! Attributes in the markup say what a player does with it. The lab's is `play/turn_view.rs`, and the
//! one that goes with a copy is `js/handover/turn.js`.
//!
//! | attribute | meaning |
//! |---|---|
//! | `data-show` | Shown during any of these: `waiting`, `open`, `reasoning`, `after`, `done`, `failed`. |
//! | `data-slot` | Gets the `answer`, the `reasoning` or its `summary`. |
//! | `data-promise` | One child is hidden for each block of the answer. |
//! | `data-action="deeper"` | Asks again, of the slower model. |

mod background;
mod blank;
mod common;
mod flow;
mod outline;
mod placeholder;
mod quick;
mod skeleton;
mod spinner;
mod thinking;

use common::Strategy;
use html_escape::encode_text;

use super::markdown::direction;
use super::setup::{Pane, Texts};

pub const STRATEGIES: &[Strategy] = &[
    blank::STRATEGY,
    spinner::STRATEGY,
    skeleton::STRATEGY,
    flow::STRATEGY,
    outline::STRATEGY,
    placeholder::STRATEGY,
    thinking::STRATEGY,
    quick::STRATEGY,
    background::STRATEGY,
];

/// What all strategies share.
pub const COMMON_CSS: &str = concat!(include_str!("common.css"), "\n", include_str!("answer.css"));

pub fn find(name: &str) -> Option<&'static Strategy> {
    STRATEGIES.iter().find(|strategy| strategy.name == name)
}

impl Pane {
    /// The strategy that the pane names. Validation refuses a set-up with an unknown name.
    pub fn strategy(&self) -> &'static Strategy {
        find(&self.strategy).unwrap_or(&STRATEGIES[0])
    }
}

/// The HTML of one answer and its wait.
pub fn markup(pane: &Pane, texts: &Texts) -> String {
    let strategy = pane.strategy();
    let error = format!(
        r#"<p class="ink-error" dir="auto" data-show="failed" hidden>{}</p>"#,
        encode_text(&texts.error)
    );
    let inner = format!("{}\n{error}", (strategy.markup)(pane, texts));
    let answer = match strategy.name {
        "quick" => &texts.quick_answer,
        _ => &texts.answer,
    };
    // The bars start at the side where the answer will.
    let dir = match direction(answer) {
        Some("rtl") => r#" dir="rtl""#,
        _ => "",
    };
    format!(
        "<div class=\"ink-turn ink-{}\"{dir}>\n  {}\n</div>",
        strategy.name,
        inner.replace('\n', "\n  ")
    )
}

#[cfg(test)]
mod tests {
    use super::common::ANSWER;
    use super::*;

    #[test]
    fn edited_copy_stays_text_in_every_strategy() {
        let mut texts = Texts::default();
        for (.., field) in Texts::COPY {
            *field(&mut texts) = "</template><img src=x>".into();
        }
        for strategy in STRATEGIES {
            let html = markup(
                &Pane {
                    promise: "<img>".into(),
                    ..Pane::with(strategy.name)
                },
                &texts,
            );
            assert!(
                html.contains("&lt;img") && !html.contains("<img") && html.contains(ANSWER),
                "{html}"
            );
        }
    }
}
