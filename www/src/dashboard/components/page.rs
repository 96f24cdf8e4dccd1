use firstink_analysis::overview::Overview;
use leptos::prelude::*;

use super::file_card::FileCard;
use super::filter_bar::FilterBar;
use super::routing_card::RoutingCard;
use super::sample_card::SampleCard;
use super::unlock::Unlock;
use super::waterfall_dialog::WaterfallDialog;
use super::welcome::Welcome;
use super::{
    breakdown, comparison, diagnosis, distribution, groups, joins, over_time, slos, slowest,
    summary, trend,
};
use crate::dashboard::address::Address;
use crate::dashboard::use_collector::{Collector, use_collector};
use crate::http::Failure;
use crate::route::Route;

#[component]
pub fn DashboardPage(route: ReadSignal<Route>, is_demo: bool) -> impl IntoView {
    let address = Memo::new(move |_| Address::parse(&route.read().query));
    let collector = use_collector(address);
    let is_locked = Memo::new(move |_| collector.failure.get() == Some(Failure::NeedsToken));
    let has_records = Memo::new(move |_| {
        collector
            .dashboard
            .read()
            .as_ref()
            .map(|dashboard| dashboard.has_records)
    });
    let is_empty = Signal::derive(move || has_records.get() == Some(false));
    let was_empty = RwSignal::new(false);
    Effect::new(move || {
        if is_empty.get() {
            was_empty.set(true);
        }
    });
    let notice = move || match (collector.failure.get(), &*collector.dashboard.read()) {
        (Some(Failure::Other(cause)), _) => {
            Some(format!("The figures cannot be fetched: {cause}."))
        }
        (_, Some(dashboard)) if dashboard.has_records && dashboard.overview.is_none() => {
            Some("No request matches.".into())
        }
        _ => None,
    };
    let figures = move || {
        let dashboard = collector.dashboard.read();
        Some(all_cards(
            dashboard.as_ref()?.overview.as_ref()?,
            &address.read().clone().with("request", ""),
            collector,
        ))
    };
    view! {
        <FileCard collector />
        <Show when=move || !is_locked.get() fallback=move || view! { <Unlock token=collector.token /> }>
            <div class="dashboard">
                <p class="first-record" role="status">
                    {move || (has_records.get() == Some(true) && was_empty.get() && !is_demo && collector.files.get() == 0).then_some("The first record has arrived.")}
                </p>
                <div hidden=move || collector.files.get() != 0>{is_demo.then(|| view! { <SampleCard is_empty /> })}</div>
                <Show when=move || is_empty.get() fallback=move || view! { <FilterBar address collector /> }><Welcome /></Show>
                <div role="status">{move || notice().map(|notice| view! { <p class="notice">{notice}</p> })}</div>
                <div class="cards" aria-busy=move || collector.is_stale.get().to_string()>
                    {move || slos::slos(&collector.slos.read())}
                    {figures}
                    <RoutingCard address collector />
                </div>
            </div>
            <WaterfallDialog address collector />
        </Show>
    }
}

fn all_cards(overview: &Overview, address: &Address, collector: Collector) -> Vec<AnyView> {
    vec![
        summary::summary(overview, collector),
        diagnosis::diagnosis(overview),
        over_time::over_time(overview, address),
        distribution::distribution(overview),
        groups::groups(overview, address, collector),
        breakdown::breakdown(overview),
        trend::trend(overview),
        comparison::layers(overview),
        comparison::caches(overview),
        comparison::variants(overview),
        slowest::slowest(overview, address),
        joins::joins(overview),
    ]
}
