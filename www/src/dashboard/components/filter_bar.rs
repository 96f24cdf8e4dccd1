use firstink_analysis::overview::Overview;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::fields::{Options, entry, menu, with_none};
use crate::controls::{Binding, Choice};
use crate::dashboard::address::{Address, parameter};
use crate::dashboard::use_collector::Collector;
use crate::dashboard::words::{METRICS, local_time, point_name, utc};

const PERIODS: [(&str, &str); 5] = [
    ("1h", "1 h"),
    ("24h", "24 h"),
    ("7d", "7 d"),
    ("30d", "30 d"),
    ("", "All"),
];

const VIEWS: [(&str, &str); 5] = [
    ("", "Any"),
    ("chat", "Chat"),
    ("long-text", "Long text"),
    ("batch", "Batch"),
    ("agent", "Agents"),
];

/// The parameters that compare, of which the address holds one.
const CONTRASTS: [&str; 3] = ["trend", "split", "against"];

/// The labels of which one value is offered as the base of a comparison.
const BASES: [&str; 6] = ["release", "variant", "model", "channel", "region", "phase"];

/// All that can be chosen. A choice changes the address, and the page follows the address.
#[component]
pub fn FilterBar(address: Memo<Address>, collector: Collector) -> impl IntoView {
    let given = move |name: &'static str| Signal::derive(move || address.read().get(name));
    let known = Memo::new(move |_| {
        let dashboard = collector.dashboard.read();
        let Some(overview) = dashboard
            .as_ref()
            .and_then(|dashboard| dashboard.overview.as_ref())
        else {
            return Default::default();
        };
        let mut labels = overview.labels.clone();
        labels.iter_mut().for_each(|(_, values)| values.sort());
        (
            labels,
            overview
                .diagnosis
                .joined
                .iter()
                .map(|joined| joined.point.clone())
                .collect::<Vec<_>>(),
        )
    });
    let options =
        |first: &str, rest: Options| [vec![(String::new(), first.to_owned())], rest].concat();
    let metrics = options(
        "Leading",
        METRICS
            .iter()
            .map(|&(name, words)| (name.into(), words.into()))
            .collect(),
    );
    let labels = Signal::derive(move || {
        with_none(
            "Nothing",
            known.read().0.iter().map(|(name, _)| name.clone()),
        )
    });
    let views = VIEWS
        .map(|(value, words)| (value.to_owned(), words.to_owned()))
        .to_vec();
    let set_view = move |view: String| address.get().with("metric", "").with("view", &view).open();
    let contrasts = Signal::derive(move || {
        let known = known.read();
        let bases = known
            .0
            .iter()
            .filter(|(label, values)| values.len() > 1 && BASES.contains(&label.as_str()));
        let bases = bases.flat_map(|(label, values)| {
            values.iter().map(move |value| {
                (
                    format!("against:{label}={value}"),
                    format!("Against {label} {value}"),
                )
            })
        });
        let trends = [
            ("trend:hour", "Hours"),
            ("trend:day", "Days"),
            ("trend:week", "Weeks"),
            ("split:", "Before and after"),
        ];
        options(
            "Over time",
            trends
                .map(|(value, words)| (value.into(), words.into()))
                .into_iter()
                .chain(bases)
                .collect(),
        )
    });
    let contrast = Signal::derive(move || {
        let (name, value) = CONTRASTS
            .map(|name| (name, given(name).get()))
            .into_iter()
            .find(|it| !it.1.is_empty())?;
        Some(format!(
            "{name}:{}",
            if name == "split" { "" } else { &value }
        ))
    });
    let set_contrast = move |choice: String| {
        let (name, value) = choice.split_once(':').unwrap_or_default();
        let others = CONTRASTS
            .iter()
            .fold(address.get(), |address, other| address.with(other, ""));
        let middle = || {
            collector
                .dashboard
                .read()
                .as_ref()?
                .overview
                .as_ref()
                .map(middle_of)
                .and_then(|ms| utc(ms.into()))
        };
        others
            .with(
                name,
                &if name == "split" {
                    middle().unwrap_or_default()
                } else {
                    value.into()
                },
            )
            .open();
    };
    let is_split = Memo::new(move |_| !given("split").read().is_empty());
    let split = Binding::new(
        Signal::derive(move || local_time(&given("split").get())),
        move |time: String| {
            utc(time.into())
                .into_iter()
                .for_each(|time| address.get().with("split", &time).open())
        },
    );
    let points = Signal::derive(move || {
        let value = |point: &firstink_analysis::Point| {
            format!(
                "{}:{}",
                point.vantage.name(),
                point.hop.as_deref().unwrap_or_default()
            )
        };
        options(
            "Outermost",
            known
                .read()
                .1
                .iter()
                .map(|point| (value(point), point_name(point)))
                .collect(),
        )
    });
    let point = Signal::derive(move || {
        Some(format!("{}:{}", given("vantage").get(), given("hop").get()))
            .filter(|it| it != ":")
            .unwrap_or_default()
    });
    let set_point = move |value: String| {
        let (vantage, hop) = value.split_once(':').unwrap_or_default();
        address
            .get()
            .with("vantage", vantage)
            .with("hop", hop)
            .open();
    };
    let filters = Signal::derive(move || {
        let known = known.read();
        let pairs = known.0.iter().flat_map(|(label, values)| {
            values
                .iter()
                .map(move |value| (format!("{label}={value}"), format!("{label}: {value}")))
        });
        options("Add…", pairs.collect())
    });
    let add_filter = move |filter: String| {
        if let Some((label, value)) = filter.split_once('=') {
            address.get().only(label, value).open();
        }
    };
    let chip = move |filter: String| {
        let (href, words) = (
            address.get().without_filter(&filter).href(),
            filter.replacen('=', ": ", 1),
        );
        view! { <a class="chip" href=href aria-label=format!("Remove the filter {words}")>{words.clone()}</a> }
    };
    let id = RwSignal::new(String::new());
    let look_up = move |event: SubmitEvent| {
        event.prevent_default();
        parameter(address, "request").set(id.get().trim().into());
    };
    view! {
        <form class="filters" aria-label="Filters" on:submit=look_up>
            <Choice label="Period" class="segments" options=PERIODS.map(|(value, words)| (value.to_owned(), words)) value=parameter(address, "since") />
            {menu("Work", "view", views.into(), Binding::new(given("view"), set_view))}
            {menu("Metric", "metric", metrics.into(), parameter(address, "metric"))}
            {menu("At", "point", points, Binding::new(point, set_point))}
            {menu("By", "by", labels, parameter(address, "by"))}
            {menu("Compare", "compare", contrasts, Binding::new(Signal::derive(move || contrast.get().unwrap_or_default()), set_contrast))}
            {move || is_split.get().then(|| entry("Split at", "split", "datetime-local", split))}
            {menu("Only", "where", filters, Binding::new(Signal::derive(move || (address.track(), String::new()).1), add_filter))}
            {move || address.read().all("where").map(chip).collect_view()}
            <input type="search" name="request" aria-label="Open a request by its id" placeholder="Request or trace id" bind:value=id />
        </form>
    }
}

/// The middle of the period that is shown, in Unix ms.
fn middle_of(overview: &Overview) -> f64 {
    overview.steps[0] + overview.steps[1] * (overview.all.series.len() / 2) as f64
}
