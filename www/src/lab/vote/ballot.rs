use js_sys::Math;
use leptos::ev::SubmitEvent;
use leptos::html::{Button, Form};
use leptos::prelude::*;

use super::comparison::{is_meant_to_fail, pair_of};
use super::use_votes::{Delivery, Votes};
use crate::lab::components::{Announcer, Notice, Stage};
use crate::lab::play::{Phase, Player, TRANSPORT_FORM};
use crate::lab::setup::Setup;

const STEPS: [&str; 3] = ["Watch the first", "Watch the second", "Which felt faster?"];

/// One round: both panes one after the other, in random order and without their names, then the question.
#[component]
pub fn Ballot(setup: RwSignal<Setup>, votes: Votes) -> impl IntoView {
    let pair = Memo::new(move |_| pair_of(&setup.read()));
    let player = Player::new(pair.into());
    let draw = || usize::from(Math::random() < 0.5);
    // How many have been started in this round, and the pane that goes first.
    let started = RwSignal::new(0_usize);
    let first = RwSignal::new(draw());
    // A round in which the live model failed starts again, so that nobody votes on it.
    Effect::new(move || {
        if player.problem.read().is_some() {
            started.set(0);
        }
    });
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
            votes.delivery.set(None);
            player.play(showing());
        }
    };
    let form = NodeRef::<Form>::new();
    let next = NodeRef::<Button>::new();
    let focus_play_button = move || {
        request_animation_frame(move || {
            if let Some(button) = next.try_get_untracked().flatten() {
                let _ = button.focus();
            }
        });
    };
    let vote = move |turn: usize| {
        votes.cast(&pair.read(), first.get(), (first.get() + turn) % 2);
        first.set(draw());
        started.set(0);
        focus_play_button();
    };
    // The focus goes to the question and to neither answer, which would favour it.
    Effect::new(move || {
        if let Some(form) = form.get().filter(|_| step.get() == 2) {
            let _ = form.focus();
        }
    });

    let is_failing = Memo::new(move |_| is_meant_to_fail(&pair.read()));
    let hint = move || match votes.delivery.get() {
        Some(Delivery::Sending) => "Sending your vote…",
        Some(Delivery::Sent) => "Thank you. Your vote has arrived.",
        Some(Delivery::OnlyHere) => {
            "Thank you. So far your vote is only in this browser. Save it, and send the file to whoever gave you this link."
        }
        None if player.problem.read().is_some() => {
            "The model failed, so this round does not count. Please start again."
        }
        None if is_failing.get() => {
            "You will see the same answer arrive twice. In this test it is meant to break off."
        }
        None => "You will see the same answer arrive twice.",
    };
    let must_be_sent = move || votes.delivery.get() == Some(Delivery::OnlyHere);
    let has_just_voted = move || {
        matches!(
            votes.delivery.get(),
            Some(Delivery::Sent | Delivery::OnlyHere)
        )
    };
    let hand_over = move |_| {
        votes.change_voter();
        focus_play_button();
    };
    view! {
        <section class="card ballot" aria-label="Vote" style=move || setup.read().look.declarations().concat()>
            <ol class="steps">
                {(0..3).map(|index| view! { <li aria-current=move || (step.get() == index).then_some("step")>{STEPS[index]}</li> }).collect_view()}
            </ol>
            <div class="empty" hidden=move || showing().is_some()>
                <p role="status">{hint}</p>
                <Show when=must_be_sent>
                    <button class="button primary send-votes" on:click=move |_| votes.save()>"Save my votes"</button>
                </Show>
                <Show when=has_just_voted>
                    <button class="button next-voter" on:click=hand_over>"Let somebody else vote here"</button>
                </Show>
            </div>
            {[0, 1].map(|index| view! { <div hidden=move || showing() != Some(index)><Stage player index label="The answer" /></div> })}
            <Notice player />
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
