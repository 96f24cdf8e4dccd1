use leptos::prelude::*;

use super::audience::Audience;
use super::tally::{Tally, tallies};
use super::use_votes::Votes;
use crate::controls::{CopyButton, FileDrop, at_once};
use crate::http::Failure;
use crate::lab::setup::{Pane, Setup};
use crate::lab::use_linked_setup::link_to;
use crate::route::Page;
use crate::words::count;

/// The designer's part of the page: the tallies, and the way to pool votes.
/// For a voter it is hidden and has no tally, but still takes a dropped file.
#[component]
pub fn Results(setup: RwSignal<Setup>, votes: Votes, audience: Audience) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let take = at_once(move |file| {
        audience.become_designer();
        votes.merge(file).inspect(|_| is_open.set(true))
    });
    let all = Memo::new(move |_| {
        if audience.is_voter.get() {
            Vec::new()
        } else {
            votes.all()
        }
    });
    let clear = move |_| {
        if window().confirm_with_message("Delete all votes from this browser?") == Ok(true) {
            votes.clear();
        }
    };
    let way_back = if votes.has_collector {
        "Their votes arrive here by themselves."
    } else {
        "Their page asks them to send you a file of their votes."
    };
    let has_fast_answer = move || {
        let setup = setup.read();
        let is_quick = |pane: &&Pane| pane.strategy == "quick";
        setup.panes.iter().take(2).filter(is_quick).count() == 1 && !audience.is_voter.get()
    };
    let failure = move || {
        let words = match votes.failure.get()? {
            Failure::NeedsToken => {
                "To see the votes that have arrived, give the dashboard a read token in this tab."
                    .into()
            }
            Failure::Other(cause) => format!("The collector's votes cannot be read: {cause}."),
        };
        Some(view! { <p class="problem">{words}</p> })
    };
    view! {
        <section class="card results" hidden=audience.is_voter>
            <h2>"Votes"</h2>
            <p class="hint">"Panes A and B of the lab are compared. Send people the link: they see only the ballot. " {way_back}</p>
            <Show when=has_fast_answer>
                <p class="flag">"The two panes play different streams, since the fast answer comes from a model of its own."</p>
            </Show>
            <div class="actions">
                <CopyButton label="Copy link" text=move || link_to(Page::Vote, &setup.read()) />
                <button class="button save" disabled=move || all.read().is_empty() on:click=move |_| votes.save()>"Save as CSV"</button>
            </div>
            <FileDrop label="Merge other people's votes: drop or choose their files" take />
            {failure}
            <Show when=move || !votes.are_stored.get()>
                <p class="problem">"This browser does not keep the votes. Save them before you leave this page."</p>
            </Show>
            <details prop:open=is_open on:toggle=move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
                <summary>{move || format!("Results of {}", count(all.read().len(), "vote", "votes"))}</summary>
                {move || tallies(&all.read()).into_iter().map(tally).collect_view()}
                <button class="button clear" hidden=move || !votes.has_own() on:click=clear>"Delete this browser's votes"</button>
            </details>
        </section>
    }
}

fn tally(tally: Tally) -> impl IntoView {
    let leader = tally.leader();
    let lead = tally.lead();
    let [low, share, high] = [lead.low, lead.share, lead.high].map(|share| share * 100.0);
    // Two panes can differ in a setting that is no part of their label.
    let name = |side: usize| match &tally.variants {
        [a, b] if a == b => format!("{a} ({})", ["A", "B"][side]),
        variants => variants[side].clone(),
    };
    let verdict = if tally.has_winner() {
        format!("{} feels faster.", name(leader))
    } else {
        "No clear difference yet.".into()
    };
    view! {
        <article class="tally">
            <h3>{format!("{} {} : {} {}", name(0), tally.votes_for(0), tally.votes_for(1), name(1))}</h3>
            <div class="interval" aria-hidden="true">
                <i style=format!("left:{low:.1}%;width:{:.1}%", high - low)></i>
                <b style=format!("left:{share:.1}%")></b>
            </div>
            <p><strong>{verdict}</strong>{format!(" {share:.0}% chose {}; the 95% interval is {low:.0}% to {high:.0}%.", name(leader))}</p>
            <p class="hint">
                {format!(
                    "{} from {}. Each voter counts once. The one shown first won {}. Test {}.",
                    count(tally.vote_count(), "vote", "votes"),
                    count(tally.voter_count(), "voter", "voters"),
                    count(tally.first_wins, "time", "times"),
                    tally.test
                )}
            </p>
        </article>
    }
}
