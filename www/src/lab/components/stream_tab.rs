use leptos::prelude::*;

use crate::controls::{Binding, Check, Dropped, FileDrop, Select, Taking, sliders};
use crate::lab::setup::{Scenario, Setup, Source};
use crate::lab::stream::{Replay, read_records};

/// The timing of the simulated stream, and the way to replay a real one.
#[component]
pub fn StreamTab(setup: RwSignal<Setup>) -> impl IntoView {
    let scenario = Binding::to(setup).part(|setup| &mut setup.scenario);
    let source = Memo::new(move |_| setup.read().source);
    let group = move |&(title, knobs): &(&'static str, _)| {
        let hides = move || view! { <Check label="Reasoning is hidden" name="hides_reasoning" value=scenario.part(|it| &mut it.hides_reasoning) /> };
        let is_first = title == Scenario::GROUPS[0].0;
        view! {
            <details open=is_first>
                <summary>{title}</summary>
                {sliders(knobs, scenario)}
                {is_first.then(hides)}
            </details>
        }
    };
    let about = move || {
        match (source.get(), &setup.read().replay) {
        (Source::Replay, Some(replay)) => format!("Replayed with stand-in text. {}.", replay.describe()),
        (Source::Live, _) => {
            "Play sends the prompt to the model once. Play alone and slow motion repeat its last answer.".into()
        }
        _ => "Simulated: no model runs.".to_owned(),
    }
    };
    view! {
        <p class="hint about">{about}</p>
        <div hidden=move || source.get() != Source::Simulated>{Scenario::GROUPS.iter().map(group).collect_view()}</div>
        <Replays setup />
    }
}

#[component]
fn Replays(setup: RwSignal<Setup>) -> impl IntoView {
    let offered = RwSignal::new(Vec::<Replay>::new());
    let take = Callback::new(move |(_, file): Dropped| -> Taking {
        Box::pin(async move {
            let offer = read_records(file).await?;
            let report = format!(
                "{} to replay. {}",
                offer.replays.len(),
                offer.remarks.join(" ")
            );
            // The person may have left the page by now.
            setup.try_update(|setup| setup.play_back(offer.replays[0].clone()));
            offered.try_set(offer.replays);
            Ok(report)
        })
    });
    let chosen = Memo::new(move |_| {
        offered
            .read()
            .iter()
            .position(|it| Some(it) == setup.read().replay.as_ref())
    });
    let value = Binding::new(chosen, move |index: Option<usize>| {
        setup
            .write()
            .play_back(offered.read()[index.unwrap_or(0)].clone())
    });
    let list = move || {
        let options: Vec<_> = offered
            .read()
            .iter()
            .enumerate()
            .map(|(index, it)| (Some(index), it.describe()))
            .collect();
        (options.len() > 1)
            .then(|| view! { <Select label="Record to replay" name="record" options value /> })
    };
    view! {
        <FileDrop label="Replay a real answer: drop or choose a file of records" take />
        {list}
    }
}
