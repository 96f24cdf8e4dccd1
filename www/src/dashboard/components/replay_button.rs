use firstink_analysis::Waterfall;
use firstink_analysis::overview::Group;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::dashboard::use_collector::Collector;
use crate::dashboard::words::slow_end;
use crate::http::Failure;
use crate::lab::replay_link;

/// The rhythm that came nearest to the person.
pub fn link(waterfall: &Waterfall) -> Option<String> {
    waterfall.records.iter().find_map(replay_link)
}

/// For the answers at a group's p50 and at its slow end.
pub fn replay_buttons(metric: &str, group: &Group, name: &str, collector: Collector) -> AnyView {
    let button = |(percentile, id): (&'static str, Option<String>)| {
        let is_absent = id.is_none();
        let replay = move |_| {
            let id = id.clone().unwrap_or_default();
            spawn_local(async move {
                match collector.waterfall(&id).await.and_then(|waterfall| {
                    link(&waterfall).ok_or("that answer has no rhythm to replay".into())
                }) {
                    Ok(link) => drop(location().set_href(&link)),
                    Err(cause) => drop(collector.failure.try_set(Some(Failure::Other(cause)))),
                }
            });
        };
        let label = format!("Replay the answer at {percentile} of {name}");
        view! { <button class="replay" value=percentile aria-label=label disabled=is_absent on:click=replay>{percentile}</button> }
    };
    ["p50", slow_end(metric)]
        .into_iter()
        .zip(group.replays.clone())
        .map(button)
        .collect_view()
        .into_any()
}
