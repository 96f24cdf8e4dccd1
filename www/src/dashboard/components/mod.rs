//! One component in each file. Those that show figures take them as plain values, and are built
//! anew when the figures change.

mod breakdown;
mod comparison;
mod diagnosis;
mod distribution;
mod estimates;
mod fields;
mod file_card;
mod filter_bar;
mod groups;
mod joins;
mod over_time;
mod page;
mod replay_button;
mod routing_card;
mod sample_card;
mod slos;
mod slowest;
mod stack;
mod summary;
mod trend;
mod unlock;
mod waterfall_dialog;
mod welcome;

use leptos::prelude::*;
pub use page::DashboardPage;

const LOWER_BOUND: &str = "Those who gave up count as having waited at least that long. A figure with ≥ is a lower bound, since too many gave up for it to be known.";

/// A table that scrolls sideways where it must.
fn table(
    label: &'static str,
    head: Vec<String>,
    rows: impl IntoIterator<Item = AnyView>,
) -> AnyView {
    view! {
        <div class="sideways" role="region" aria-label=label tabindex="0">
            <table>
                <thead><tr>{head.into_iter().map(|name| view! { <th scope="col">{name}</th> }).collect_view()}</tr></thead>
                <tbody>{rows.into_iter().collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn names(list: &[&str]) -> Vec<String> {
    list.iter().map(|&name| name.into()).collect()
}

fn cells(texts: impl IntoIterator<Item = String>) -> AnyView {
    texts
        .into_iter()
        .map(|text| view! { <td>{text}</td> })
        .collect_view()
        .into_any()
}

fn hint(words: impl Into<String>) -> AnyView {
    view! { <p class="hint">{words.into()}</p> }.into_any()
}

fn card(
    class: &'static str,
    title: &'static str,
    content: impl IntoIterator<Item = AnyView>,
) -> AnyView {
    view! { <section class=format!("card {class}")><h2>{title}</h2>{content.into_iter().collect_view()}</section> }
        .into_any()
}
