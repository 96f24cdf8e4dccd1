use leptos::prelude::*;

use super::audience::Audience;
use super::ballot::Ballot;
use super::comparison::objection;
use super::results::Results;
use super::use_votes::use_votes;
use crate::lab::components::StrategyStyles;
use crate::lab::setup::Setup;
use crate::route::Page;

#[component]
pub fn VotePage(setup: RwSignal<Setup>, audience: Audience) -> impl IntoView {
    let votes = use_votes(audience);
    let objection = Memo::new(move |_| objection(&setup.read()));
    let refusal = move || {
        if audience.is_voter.get() {
            return view! { <p class="notice">"This comparison is not set up for a fair vote. Ask its sender for a new link."</p> }.into_any();
        }
        view! { <p class="notice">{objection} " " <a href=Page::Lab.path()>"Change that in the lab."</a></p> }.into_any()
    };
    view! {
        <StrategyStyles />
        <div class="vote" class:blind=audience.is_voter>
            <Show when=move || objection.get().is_none() fallback=refusal>
                <Ballot setup votes />
            </Show>
            <Results setup votes audience />
        </div>
    }
}
