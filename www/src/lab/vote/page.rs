use leptos::prelude::*;

use super::ballot::Ballot;
use super::results::Results;
use super::use_votes::use_votes;
use crate::lab::components::StrategyStyles;
use crate::lab::setup::Setup;
use crate::route::Page;

#[component]
pub fn VotePage(setup: RwSignal<Setup>) -> impl IntoView {
    let votes = use_votes();
    let needs_two = || view! { <p class="notice">"A vote compares panes A and B. " <a href=Page::Lab.path()>"Add a second pane in the lab."</a></p> };
    view! {
        <StrategyStyles />
        <div class="vote">
            <Show when=move || setup.read().panes.len() != 1 fallback=needs_two>
                <Ballot setup votes />
            </Show>
            <Results setup votes />
        </div>
    }
}
