use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::controls::{DroppedFile, FileDrop, FileTask};
use crate::host::Host;
use crate::lab::setup::{Setup, Source};
use crate::lab::timings::{Choice, Origin, Timings};

/// Real answers to replay, from a collector or from a file.
#[component]
pub fn RealTimings(setup: RwSignal<Setup>, timings: Timings) -> impl IntoView {
    // The person may have left the page by the time that a list comes.
    let play_first = move || {
        if let Some(replay) = timings.first_replay() {
            setup.try_update(|setup| setup.play_back(replay));
        }
    };
    let take = Callback::new(move |(name, file): DroppedFile| -> FileTask {
        Box::pin(async move {
            let report = timings.read_file(name, file).await?;
            play_first();
            Ok(report)
        })
    });
    let status = RwSignal::new(String::new());
    let load = move |origin: Origin| {
        status.set("Looking…".into());
        spawn_local(async move {
            let problem = timings.load(origin).await.err();
            if problem.is_none() {
                play_first();
            }
            status.try_set(problem.unwrap_or_default());
        });
    };
    let origin_button = move |&origin: &Origin| {
        view! { <button type="button" class="button" value=origin.route() on:click=move |_| load(origin)>{origin.invitation()}</button> }
    };
    let origins = match expect_context::<Host>() {
        Host::Static => &[][..],
        Host::Collector => &[Origin::Collector],
        Host::Demo => &[Origin::Collector, Origin::SimulatedWeek],
    };
    let list = move || {
        let offer = timings.offer.get()?;
        let choices = offer.choices.into_iter();
        Some(view! {
            <p class="hint">{offer.title}</p>
            <div class="picks" role="group" aria-label="Answers to replay">
                {choices.map(|choice| choice_button(choice, setup)).collect_view()}
            </div>
        })
    };
    view! {
        <fieldset class="real-timings">
            <legend>"Replay a real answer"</legend>
            <div class="actions">{origins.iter().map(origin_button).collect_view()}</div>
            <p class="hint" role="status">{status}</p>
            {list}
            <FileDrop label="Drop or choose a file of records" take />
        </fieldset>
    }
}

fn choice_button(choice: Choice, setup: RwSignal<Setup>) -> impl IntoView {
    let timing = choice.replay.timing();
    let replay = StoredValue::new(choice.replay);
    let is_chosen = move || {
        let setup = setup.read();
        let is_chosen =
            setup.source == Source::Replay && setup.replay.as_ref() == Some(&replay.read_value());
        is_chosen.to_string()
    };
    view! {
        <button type="button" value=choice.reason.clone() aria-pressed=is_chosen on:click=move |_| setup.write().play_back(replay.get_value())>
            <strong>{choice.reason.clone()}</strong>
            <span>{timing}</span>
            <small>{choice.details}</small>
        </button>
    }
}
