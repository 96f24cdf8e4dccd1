//! Buttons that replay a group's typical and its slow answer in the lab.

use firstink_analysis::dashboard::{Group, RequestDetail};
use firstink_www::replay_link::replay_link;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::session::Session;
use crate::words::tail_percentile;

pub fn replay_buttons(metric: &str, group: &Group, name: &str, session: Session) -> AnyView {
    let button = |(percentile, id): (&'static str, Option<String>)| {
        let is_absent = id.is_none();
        let click = move |_| spawn_local(replay(session, id.clone().unwrap_or_default()));
        let label = format!("Replay the answer at {percentile} of {name}");
        view! { <button class="replay" value=percentile aria-label=label disabled=is_absent on:click=click>{percentile}</button> }
    };
    let percentiles = ["p50", tail_percentile(metric)].into_iter();
    percentiles
        .zip(group.replays.clone())
        .map(button)
        .collect_view()
        .into_any()
}

/// Opens a request in the lab. If it cannot be replayed, its dialog opens instead and says why.
async fn replay(session: Session, id: String) {
    let opened = session.address.get_untracked().with("request", &id);
    let reply = session.ask("request", &opened.query(&["request"])).await;
    let json = reply.ok().and_then(|reply| reply.figures);
    let detail = json.and_then(|json| serde_json::from_str::<RequestDetail>(json.get()).ok());
    let link = detail.and_then(|it| it.waterfall.records.iter().find_map(replay_link));
    let _ = location().set_hash(&link.unwrap_or_else(|| opened.href()));
}
