//! All that narrows a page, as chips. A click removes one.

use firstink_analysis::dashboard::Area;
use leptos::prelude::*;

use crate::address::{Address, Page, parameters_of};
use crate::parts::block;
use crate::time;
use crate::words::{NO_VALUE, metric_name};

/// The parameters that get a chip on the pages that send them, each with the words before its value.
const SETTINGS: [(&str, &str); 7] = [
    ("metric", "Metric"),
    ("view", "Work"),
    ("vantage", "At"),
    ("hop", "Hop"),
    ("budget-ms", "Slow above, in ms"),
    ("warm-up", "Warm-ups"),
    ("exact", "Exact"),
];

/// Explore has menus for these.
const IN_MENUS: [&str; 4] = ["metric", "view", "vantage", "hop"];

pub fn chips(address: &Address) -> Option<AnyView> {
    let mut chips = Vec::new();
    if let Some(words) = period(address.get("since"), address.get("until")) {
        chips.push(chip(&words, &address.during("", "")));
    }
    for filter in address.all("where") {
        let (label, value) = filter.split_once('=').unwrap_or((filter, ""));
        let value = if value.is_empty() { NO_VALUE } else { value };
        chips.push(chip(
            &format!("{label}: {value}"),
            &address.without_filter(label),
        ));
    }
    let sent = parameters_of(address.page);
    for (name, words) in SETTINGS {
        let has_menu = address.page == Page::Explore && IN_MENUS.contains(&name);
        if address.has(name) && sent.contains(&name) && !has_menu {
            let value = metric_name(address.get(name));
            chips.push(chip(
                &format!("{words}: {value}"),
                &address.without(&[name, "area"]),
            ));
        }
    }
    if address.has("area") && matches!(address.page, Page::Explore | Page::Requests) {
        let area = address.get("area").parse::<Area>();
        let when = area.map(|it| time::period(it.period.start, it.period.end));
        let words = format!("Area of the heat map: {}", when.unwrap_or_default());
        chips.push(chip(&words, &address.without(&["area"])));
    }
    if chips.is_empty() {
        return None;
    }
    Some(block("chips", chips))
}

fn period(since: &str, until: &str) -> Option<String> {
    let end = |text: &str| match time::parse(text) {
        Some(ms) => format!("{} UTC", time::moment(ms)),
        None => format!("{text} ago"),
    };
    if let Some(since_ms) = time::parse(since)
        && let Some(until_ms) = time::parse(until)
    {
        return Some(time::period(since_ms, until_ms));
    }
    match (since, until) {
        ("", "") => None,
        (_, "") if time::parse(since).is_none() => Some(format!("The last {since}")),
        (_, "") => Some(format!("Since {}", end(since))),
        ("", _) => Some(format!("Until {}", end(until))),
        _ => Some(format!("{} to {}", end(since), end(until))),
    }
}

fn chip(words: &str, without_it: &Address) -> AnyView {
    view! { <a class="chip" href=without_it.href() aria-label=format!("Remove {words}")>{words.to_owned()}</a> }.into_any()
}
