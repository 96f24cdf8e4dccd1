use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use crate::lab::play::Player;
use crate::lab::strategies::{COMMON_CSS, STRATEGIES};

/// Where a pane's prompt and answer show. The player draws in it.
#[component]
pub fn Stage(player: Player, index: usize, #[prop(into)] label: String) -> impl IntoView {
    let frame = NodeRef::<Div>::new();
    frame.on_load(move |frame| {
        let stage = player.stage(index);
        let _ = stage
            .set_attribute("aria-label", &label)
            .and(frame.append_child(&stage));
    });
    let click = move |event: MouseEvent| {
        let target: Element = event_target(&event);
        if target.matches("[data-action=deeper]") == Ok(true) && player.go_deeper(index) {
            let _ = target.set_attribute("aria-disabled", "true");
        }
    };
    view! { <div class="stage-frame" node_ref=frame on:click=click></div> }
}

/// The CSS of all strategies.
#[component]
pub fn StrategyStyles() -> impl IntoView {
    let css: String = [COMMON_CSS]
        .into_iter()
        .chain(STRATEGIES.iter().map(|strategy| strategy.css))
        .collect();
    view! { <style>{css}</style> }
}
