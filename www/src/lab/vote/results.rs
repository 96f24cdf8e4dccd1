use leptos::prelude::*;

use super::sheet;
use super::tally::{Tally, tallies};
use super::use_votes::Votes;
use crate::controls::{CopyButton, FileDrop, at_once};
use crate::lab::setup::Setup;
use crate::lab::use_linked_setup::link_to;
use crate::page::save_file;
use crate::route::Page;
use crate::words::count;

/// The tallies, which are folded away so that they do not sway a voter, and the way to pool votes.
#[component]
pub fn Results(setup: RwSignal<Setup>, votes: Votes) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let take = at_once(move |file| votes.merge(file).inspect(|_| is_open.set(true)));
    let is_empty = move || votes.all.read().is_empty();
    let clear = move |_| {
        if window().confirm_with_message("Delete all votes from this browser?") == Ok(true) {
            votes.clear();
        }
    };
    view! {
        <section class="card results">
            <h2>"Votes"</h2>
            <p class="hint">"Panes A and B of the lab are compared. Send people the link, and have them send you their votes."</p>
            <div class="actions">
                <CopyButton label="Copy link" text=move || link_to(Page::Vote, &setup.read()) />
                <button class="button save" disabled=is_empty on:click=move |_| save_file("firstink-votes.csv", &sheet::write(&votes.all.read()))>"Save as CSV"</button>
            </div>
            <FileDrop label="Merge other people's votes: drop or choose their files" take />
            <Show when=move || !votes.are_stored.get()>
                <p class="problem">"This browser does not keep the votes. Save them before you leave this page."</p>
            </Show>
            <details prop:open=is_open on:toggle=move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
                <summary>{move || format!("Results of {}", count(votes.all.read().len(), "vote", "votes"))}</summary>
                {move || tallies(&votes.all.read()).into_iter().map(tally).collect_view()}
                <button class="button clear" hidden=is_empty on:click=clear>"Delete all votes"</button>
            </details>
        </section>
    }
}

fn tally(tally: Tally) -> impl IntoView {
    let ([low, share, high], leader) = (tally.percents(), tally.leader());
    // Two panes can differ in a setting that is no part of their label.
    let name = |side: usize| match &tally.variants {
        [a, b] if a == b => format!("{a} ({})", ["A", "B"][side]),
        variants => variants[side].clone(),
    };
    let verdict = if tally.is_clear() {
        format!("{} feels faster.", name(leader))
    } else {
        "No clear difference yet.".into()
    };
    view! {
        <article class="tally">
            <h3>{format!("{} {} : {} {}", name(0), tally.wins[0], tally.wins[1], name(1))}</h3>
            <div class="interval" aria-hidden="true">
                <i style=format!("left:{low:.1}%;width:{:.1}%", high - low)></i>
                <b style=format!("left:{share:.1}%")></b>
            </div>
            <p><strong>{verdict}</strong>{format!(" {share:.0}% chose {}; the 95% interval is {low:.0}% to {high:.0}%.", name(leader))}</p>
            <p class="hint">
                {format!(
                    "{} from {}. The one shown first won {}. Test {}.",
                    count(tally.count(), "vote", "votes"),
                    count(tally.voters, "browser", "browsers"),
                    count(tally.first_wins, "time", "times"),
                    tally.test
                )}
            </p>
        </article>
    }
}
