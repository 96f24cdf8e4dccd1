use js_sys::Math;
use leptos::ev::SubmitEvent;
use leptos::html::{Button, Form};
use leptos::prelude::*;

use super::use_votes::Votes;
use crate::lab::components::{Announcer, Stage};
use crate::lab::play::{Phase, Player, TRANSPORT_FORM};
use crate::lab::setup::Setup;

const STEPS: [&str; 3] = ["Watch the first", "Watch the second", "Which felt faster?"];

/// One round: both panes one after the other, in random order and without their names, then the question.
#[component]
pub fn Ballot(setup: RwSignal<Setup>, votes: Votes) -> impl IntoView {
    let pair = Memo::new(move |_| {
        let mut pair = setup.get();
        pair.panes.truncate(2);
        pair
    });
    let player = Player::new(pair.into());
    let draw = || usize::from(Math::random() < 0.5);
    // How many have been started in this round, and the pane that goes first.
    let (started, first, has_voted) = (
        RwSignal::new(0_usize),
        RwSignal::new(draw()),
        RwSignal::new(false),
    );
    Effect::watch(move || pair.track(), move |(), _, _| started.set(0), false);
    let step = Memo::new(move |_| {
        started
            .get()
            .saturating_sub(usize::from(player.phase.get() != Phase::Ended))
    });
    let showing = move || {
        started
            .get()
            .checked_sub(1)
            .map(|turn| (first.get() + turn) % 2)
    };

    let play = move |event: SubmitEvent| {
        event.prevent_default();
        if started.get() < 2 && started.get() == step.get() {
            *started.write() += 1;
            has_voted.set(false);
            player.play(showing());
        }
    };
    let (form, next) = (NodeRef::<Form>::new(), NodeRef::<Button>::new());
    let vote = move |turn: usize| {
        votes.cast(&pair.read(), first.get(), (first.get() + turn) % 2);
        first.set(draw());
        started.set(0);
        has_voted.set(true);
        request_animation_frame(move || {
            drop(next.try_get_untracked().flatten().map(|next| next.focus()))
        });
    };
    // The focus goes to the question and to neither answer, which would favour it.
    Effect::new(move || {
        if let Some(form) = form.get().filter(|_| step.get() == 2) {
            let _ = form.focus();
        }
    });

    let hint = move || {
        if has_voted.get() {
            "Thank you. Your vote is counted, and you can go again."
        } else {
            "You will see the same answer arrive twice."
        }
    };
    view! {
        <section class="card ballot" aria-label="Vote" style=move || setup.read().look.declarations().concat()>
            <ol class="steps">
                {(0..3).map(|index| view! { <li aria-current=move || (step.get() == index).then_some("step")>{STEPS[index]}</li> }).collect_view()}
            </ol>
            <p class="empty" role="status" hidden=move || showing().is_some()>{hint}</p>
            {[0, 1].map(|index| view! { <div hidden=move || showing() != Some(index)><Stage player index label="The answer" /></div> })}
            {move || player.problem.get().map(|problem| view! { <p class="notice">{problem}</p> })}
            <form id=TRANSPORT_FORM node_ref=form tabindex="-1" aria-label=move || STEPS[step.get()] on:submit=play>
                <button class="button primary play" node_ref=next hidden=move || step.get() == 2 aria-disabled=move || (started.get() != step.get()).to_string()>
                    {move || if step.get() == 0 { "Play the first" } else { "Play the second" }}
                </button>
                <Show when=move || step.get() == 2>
                    <button class="button" type="button" value="first" on:click=move |_| vote(0)>"The first felt faster"</button>
                    <button class="button" type="button" value="second" on:click=move |_| vote(1)>"The second felt faster"</button>
                </Show>
            </form>
        </section>
        <Announcer setup player />
    }
}
