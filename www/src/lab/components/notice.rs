use leptos::prelude::*;

use crate::lab::play::{Phase, Player};
use crate::lab::stream::Finish;
use crate::words::{duration, silence};

/// Says why the panes stand still: a live model has failed or is silent, or a replay's person has left.
#[component]
pub fn Notice(player: Player) -> impl IntoView {
    let gave_up = move || {
        let end = player.streams.read().shared().end?;
        let after = duration(Some(end.at_ms));
        (player.phase.get() == Phase::Ended && end.finish == Finish::Left)
            .then(|| format!("The person gave up here, after {after}."))
    };
    let words = Memo::new(move |_| {
        let problem = player.problem.get();
        problem
            .or_else(|| silence(player.silence_ms()?))
            .or_else(gave_up)
    });
    move || {
        let words = words.get();
        words.map(|words| view! { <p class="notice">{words}</p> })
    }
}
