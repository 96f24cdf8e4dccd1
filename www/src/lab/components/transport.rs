use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::controls::{Binding, Choice, CopyButton};
use crate::lab::play::{Phase, Player, TRANSPORT_FORM};
use crate::lab::setup::{MAX_PANES, Setup};
use crate::lab::use_linked_setup::link_to;
use crate::route::Page;

const SPEEDS: [(f64, &str); 3] = [(1.0, "1×"), (0.5, "½×"), (0.2, "⅕×")];

/// Play, pause and slow motion, and what acts on the whole set-up.
#[component]
pub fn Transport(setup: RwSignal<Setup>, player: Player) -> impl IntoView {
    let play = move |event: SubmitEvent| {
        event.prevent_default();
        player.play(None);
    };
    let is_idle = move || matches!(player.phase.get(), Phase::Ready | Phase::Ended).to_string();
    let is_full = move || (setup.read().panes.len() == MAX_PANES).to_string();
    view! {
        <form class="transport" id=TRANSPORT_FORM on:submit=play>
            <button class="button primary play" type="submit">"Play"</button>
            <button class="button pause" type="button" aria-disabled=is_idle on:click=move |_| player.toggle()>
                {move || if player.phase.get() == Phase::Paused { "Resume" } else { "Pause" }}
            </button>
            <Choice label="Speed" class="segments" options=SPEEDS value=Binding::new(player.speed, move |speed| player.set_speed(speed)) />
        </form>
        <div class="actions">
            <button class="button add" type="button" aria-disabled=is_full on:click=move |_| setup.update(Setup::add_pane)>"Add a pane"</button>
            <CopyButton label="Copy link" text=move || link_to(Page::Lab, &setup.read()) />
        </div>
    }
}
