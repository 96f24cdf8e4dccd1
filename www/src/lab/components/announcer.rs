use leptos::prelude::*;

use crate::lab::markdown::spoken;
use crate::lab::play::{Phase, Player};
use crate::lab::setup::Setup;
use crate::lab::stream::Finish;

/// A screen reader hears the state and the finished answer: once for all panes, and not each token.
#[component]
pub fn Announcer(setup: RwSignal<Setup>, player: Player) -> impl IntoView {
    let status = Memo::new(move |_| status_of(player));
    let words = move || match status.get() {
        Some(status) => status.to_owned(),
        None => ending(setup, player),
    };
    view! { <p class="for-readers announcer" role="status">{words}</p> }
}

/// Returns `None` once the run has ended.
fn status_of(player: Player) -> Option<&'static str> {
    let streams = player.streams.read();
    let so_far = streams.shared().progress_at(player.at_ms.get());
    let phase = player.phase.get();
    // Nobody has asked for the run that the lab opens with, so it is not announced.
    if player.is_autoplay.get() {
        return Some("");
    }
    match phase {
        Phase::Ready => Some(""),
        Phase::Paused => Some("Paused"),
        Phase::Playing if so_far.answer_end > 0 => Some("Answering"),
        Phase::Playing if so_far.reasoning_end > 0 => Some("Thinking"),
        Phase::Playing => Some("Waiting for the answer"),
        Phase::Ended => None,
    }
}

/// The answer or the error of the pane that played alone, or else of the first pane.
fn ending(setup: RwSignal<Setup>, player: Player) -> String {
    let streams = player.streams.read_untracked();
    let pane = player.solo.get_untracked().unwrap_or(0);
    let script = match streams.index_by_pane.get(pane) {
        Some(&index) if !player.has_gone_deeper() => streams.script(index),
        _ => streams.shared(),
    };
    if script.finish() == Some(Finish::Failed) {
        let problem = player.problem.get();
        return problem.unwrap_or_else(|| setup.read_untracked().texts.error.clone());
    }
    format!("Finished. {}", spoken(&script.answer))
}
