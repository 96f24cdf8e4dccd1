use leptos::prelude::*;

use crate::lab::markdown::spoken;
use crate::lab::play::{Phase, Player};
use crate::lab::setup::Setup;
use crate::lab::stream::Finish;

/// A screen reader hears the state and the finished answer: once for all panes, and not each token.
#[component]
pub fn Announcer(setup: RwSignal<Setup>, player: Player) -> impl IntoView {
    let state = Memo::new(move |_| {
        let (streams, at_ms) = (player.streams.read(), player.at_ms.get());
        let so_far = streams.shared().before(streams.shared().count_at(at_ms));
        match player.phase.get() {
            // Nobody has asked for the run that the lab opens with.
            _ if player.is_unprompted.get() => Some(""),
            Phase::Ready => Some(""),
            Phase::Paused => Some("Paused"),
            Phase::Playing if so_far.answer_end > 0 => Some("Answering"),
            Phase::Playing if so_far.reasoning_end > 0 => Some("Thinking"),
            Phase::Playing => Some("Waiting for the answer"),
            Phase::Ended => None,
        }
    });
    let ending = move || {
        let streams = player.streams.read_untracked();
        let lane = streams
            .of_pane
            .get(player.solo.get_untracked().unwrap_or(0))
            .filter(|_| !player.has_gone_deeper());
        let script = &streams.lanes[lane.copied().unwrap_or(0)].1;
        if script.finish() == Some(Finish::Failed) {
            return player
                .problem
                .get()
                .unwrap_or_else(|| setup.read_untracked().texts.error.clone());
        }
        format!("Finished. {}", spoken(&script.answer))
    };
    view! { <p class="for-readers announcer" role="status">{move || state.get().map_or_else(ending, String::from)}</p> }
}
