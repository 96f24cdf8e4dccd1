use leptos::prelude::*;

use crate::lab::play::{Phase, Player};
use crate::lab::stream::Finish;
use crate::words::{duration, silence};

/// Says why the panes stand still: a live model has failed or is silent, or a replay's person has left.
#[component]
pub fn Notice(player: Player) -> impl IntoView {
    let words = Memo::new(move |_| notice_of(player));
    move || {
        let words = words.get();
        words.map(|words| view! { <p class="notice">{words}</p> })
    }
}

fn notice_of(player: Player) -> Option<String> {
    if let Some(problem) = player.problem.get() {
        return Some(problem);
    }
    if let Some(notice) = player.silence_ms().and_then(silence) {
        return Some(notice);
    }
    let end = player.streams.read().shared().end?;
    if player.phase.get() == Phase::Ended && end.finish == Finish::GaveUp {
        let after = duration(Some(end.at_ms));
        return Some(format!("The person gave up here, after {after}."));
    }
    None
}
