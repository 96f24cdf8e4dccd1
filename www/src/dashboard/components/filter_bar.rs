use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::controls::{Binding, Choice};
use crate::dashboard::address::Address;
use crate::dashboard::use_collector::Collector;
use crate::dashboard::words::{METRICS, point_name};

const PERIODS: [(&str, &str); 5] = [("1h", "1 h"), ("24h", "24 h"), ("7d", "7 d"), ("30d", "30 d"), ("", "All")];

/// Each option as its value and its words.
type Options = Vec<(String, String)>;

/// All that can be chosen. A choice changes the address, and the page follows the address.
#[component]
pub fn FilterBar(address: Memo<Address>, collector: Collector) -> impl IntoView {
    let given = move |name: &'static str| Signal::derive(move || address.read().get(name));
    let set = move |name: &'static str| move |value: String| address.get().with(name, &value).open();
    let known = Memo::new(move |_| {
        let dashboard = collector.dashboard.read();
        let Some(overview) = dashboard.as_ref().and_then(|dashboard| dashboard.overview.as_ref()) else {
            return Default::default();
        };
        let mut labels = overview.labels.clone();
        labels.iter_mut().for_each(|(_, values)| values.sort());
        (labels, overview.diagnosis.joined.iter().map(|joined| joined.point.clone()).collect::<Vec<_>>())
    });
    let options = |first: &str, rest: Options| [vec![(String::new(), first.to_owned())], rest].concat();
    let metrics = options("The wait", METRICS.iter().map(|&(name, words)| (name.into(), words.into())).collect());
    let labels = Signal::derive(move || {
        options("Nothing", known.read().0.iter().map(|(name, _)| (name.clone(), name.clone())).collect())
    });
    let points = Signal::derive(move || {
        let value = |point: &firstink_analysis::Point| {
            format!("{}:{}", point.vantage.name(), point.hop.as_deref().unwrap_or_default())
        };
        options("Outermost", known.read().1.iter().map(|point| (value(point), point_name(point))).collect())
    });
    let point = Signal::derive(move || {
        Some(format!("{}:{}", given("vantage").get(), given("hop").get())).filter(|it| it != ":").unwrap_or_default()
    });
    let set_point = move |value: String| {
        let (vantage, hop) = value.split_once(':').unwrap_or_default();
        address.get().with("vantage", vantage).with("hop", hop).open();
    };
    let filters = Signal::derive(move || {
        let known = known.read();
        let pairs = known.0.iter().flat_map(|(label, values)| {
            values.iter().map(move |value| (format!("{label}={value}"), format!("{label}: {value}")))
        });
        options("Add…", pairs.collect())
    });
    let add_filter = move |filter: String| {
        if let Some((label, value)) = filter.split_once('=') {
            address.get().only(label, value).open();
        }
    };
    let chip = move |filter: String| {
        let (href, words) = (address.get().without_filter(&filter).href(), filter.replacen('=', ": ", 1));
        view! { <a class="chip" href=href aria-label=format!("Remove the filter {words}")>{words.clone()}</a> }
    };
    let id = RwSignal::new(String::new());
    let look_up = move |event: SubmitEvent| {
        event.prevent_default();
        set("request")(id.get().trim().into());
    };
    view! {
        <form class="filters" aria-label="Filters" on:submit=look_up>
            <Choice label="Period" class="segments" options=PERIODS.map(|(value, words)| (value.to_owned(), words)) value=Binding::new(given("since"), set("since")) />
            {menu("Metric", "metric", metrics.into(), Binding::new(given("metric"), set("metric")))}
            {menu("At", "point", points, Binding::new(point, set_point))}
            {menu("By", "by", labels, Binding::new(given("by"), set("by")))}
            {menu("Only", "where", filters, Binding::new(Signal::derive(move || (address.track(), String::new()).1), add_filter))}
            {move || address.read().all("where").map(chip).collect_view()}
            <input type="search" name="request" aria-label="Open a request by its id" placeholder="Request or trace id" bind:value=id />
        </form>
    }
}

/// A value that the address names is shown, even if it is not among the options.
fn menu(label: &'static str, name: &'static str, options: Signal<Options>, value: Binding<String>) -> AnyView {
    let all = move || {
        let (mut options, chosen) = (options.get(), value.get());
        if options.iter().all(|(value, _)| *value != chosen) {
            options.push((chosen.clone(), chosen));
        }
        let option = |(own, words): (String, String)| view! { <option value=own.clone() prop:selected=move || own == value.get()>{words}</option> };
        options.into_iter().map(option).collect_view()
    };
    view! {
        <label class="menu">
            <span>{label}</span>
            <select name=name on:change=move |event| value.set(event_target_value(&event))>{all}</select>
        </label>
    }
    .into_any()
}
