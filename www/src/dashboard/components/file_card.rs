use leptos::prelude::*;

use crate::analyst;
use crate::controls::{Dropped, FileDrop, Taking};
use crate::dashboard::address::Address;
use crate::dashboard::use_collector::Collector;

/// Takes files, whose figures then stand in the place of the collector's.
#[component]
pub fn FileCard(collector: Collector) -> impl IntoView {
    let map = RwSignal::new(String::new());
    let take = Callback::new(move |(name, file): Dropped| -> Taking {
        Box::pin(async move {
            let report =
                analyst::read(&name, &map.try_get_untracked().unwrap_or_default(), file).await?;
            // The collector's filters would mean nothing here.
            if collector.files.try_get_untracked() == Some(0) {
                Address::default().open();
            }
            collector.files.try_update(|count| *count += 1);
            Ok(report)
        })
    });
    let (closed, has_files) = (Trigger::new(), move || collector.files.get() > 0);
    let close = move |_| {
        analyst::forget();
        collector.files.set(0);
        closed.notify();
        Address::default().open();
    };
    on_cleanup(analyst::forget);
    let drop_zone = move || {
        closed.track();
        view! { <FileDrop label="Analyse your own results: drop or choose CSV or JSON files. They stay in this browser." take /> }
    };
    view! {
        <section class="files" aria-label="Your own files">
            {drop_zone}
            <input class="entry" name="map" aria-label="Column map" placeholder="Column map: first_token_ms=Latency:s" bind:value=map />
            <button class="button" hidden=move || !has_files() on:click=close>"Back to the collector"</button>
        </section>
    }
}
