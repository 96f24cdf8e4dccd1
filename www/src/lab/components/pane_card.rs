use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::pane_figures::PaneFigures;
use super::pane_letters::PANE_LETTERS;
use super::stage::Stage;
use crate::controls::{Binding, Select};
use crate::lab::markdown::{broken_promise, parse_promise};
use crate::lab::play::{Phase, Player, TRANSPORT_FORM};
use crate::lab::setup::{Reveal, Setup};
use crate::lab::strategies::STRATEGIES;
use crate::lab::stream::Finish;

/// One strategy: its choice, its stage and its figures.
#[component]
pub fn PaneCard(
    setup: RwSignal<Setup>,
    player: Player,
    index: usize,
    /// The pane whose code is shown.
    exported: RwSignal<Option<usize>>,
) -> impl IntoView {
    let pane = Binding::to(setup).part(move |setup| setup.pane(index));
    let letter = PANE_LETTERS[index];
    let strategies = STRATEGIES
        .iter()
        .map(|strategy| (strategy.name.to_owned(), strategy.title.to_owned()))
        .collect();
    let reveals = Reveal::ALL
        .iter()
        .map(|&(reveal, words)| (reveal, words.to_owned()))
        .collect();
    let cache = move || {
        if !setup.read().has_prompt_cache() {
            return None;
        }
        Some(if pane.get().is_warm { "warm" } else { "cold" })
    };
    let is_inactive = move || player.solo.get().is_some_and(|solo| solo != index);
    let outline_warning = move || {
        let pane = pane.get();
        if pane.strategy != "outline" || player.phase.get() != Phase::Ended || is_inactive() {
            return None;
        }
        let streams = player.streams.read();
        let script = streams.shared();
        if !matches!(script.finish(), Some(Finish::Whole | Finish::Cut)) {
            return None;
        }
        let promise = parse_promise(&pane.promise).ok()?;
        broken_promise(&promise, &script.answer)
    };
    let remove = move |_| {
        setup.write().panes.remove(index);
        // The button that was pressed may be about to go, so the focus moves to "Add a pane".
        if let Ok(Some(button)) = document().query_selector(".actions .add") {
            let _ = button.unchecked_into::<HtmlElement>().focus();
        }
    };
    view! {
        <section class="card pane" class:resting=is_inactive id=format!("pane-{letter}") aria-label=format!("Pane {letter}")>
            <header>
                <h2><span class="for-readers">"Pane "</span>{letter}</h2>
                <Select label="Strategy" name="strategy" options=strategies value=pane.part(|pane| &mut pane.strategy) />
                <button class="remove" aria-label=format!("Remove pane {letter}") hidden=move || setup.read().panes.len() == 1 on:click=remove></button>
                <Select label="Text reveal" name="reveal" options=reveals value=pane.part(|pane| &mut pane.reveal) />
                {move || cache().map(|cache| view! { <span class="badge">{cache} " prompt"</span> })}
            </header>
            <Stage player index label=format!("Answer in pane {letter}") />
            <PaneFigures player index />
            <div role="status">{move || outline_warning().map(|words| view! { <p class="flag">{words}</p> })}</div>
            <footer>
                <button class="solo" type="button" form=TRANSPORT_FORM title="Without the other panes, for exact figures" on:click=move |_| player.play(Some(index))>
                    "Play alone"
                </button>
                <button class="export" on:click=move |_| exported.set(Some(index))>"Copy this strategy"</button>
            </footer>
        </section>
    }
}
