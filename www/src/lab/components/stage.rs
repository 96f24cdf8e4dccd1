use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use crate::lab::play::Player;

/// Where a pane's prompt and answer show. The player draws in it.
#[component]
pub fn Stage(player: Player, index: usize, #[prop(into)] label: String) -> impl IntoView {
    let frame = NodeRef::<Div>::new();
    frame.on_load(move |frame| {
        let stage = player.stage(index);
        let _ = stage.set_attribute("aria-label", &label);
        let _ = frame.append_child(&stage);
    });
    let click = move |event: MouseEvent| {
        let target: Element = event_target(&event);
        if target.matches("[data-action=deeper]") == Ok(true) && player.go_deeper(index) {
            let _ = target.set_attribute("aria-disabled", "true");
        }
    };
    view! { <div class="stage-frame" node_ref=frame on:click=click></div> }
}
