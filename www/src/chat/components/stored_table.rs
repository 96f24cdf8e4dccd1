use leptos::prelude::*;

use crate::chat::use_stored::{Stored, use_stored};
use crate::route::Page;
use crate::words::duration;

const COLUMNS: [&str; 7] = [
    "Model",
    "Median wait",
    "p95",
    "n",
    "Errors",
    "Gave up",
    "Missing",
];

/// What the collector has stored in the last day.
#[component]
pub fn StoredTable() -> impl IntoView {
    let stored = use_stored();
    let content = move || {
        match stored.get() {
        None => view! { <p class="problem">"The collector does not answer."</p> }.into_any(),
        Some(rows) if rows.is_empty() => {
            view! { <p class="hint">"No record yet. One arrives a second after its answer ends."</p> }.into_any()
        }
        Some(rows) => view! {
            <table>
                <thead><tr>{COLUMNS.map(|name| view! { <th scope="col">{name}</th> })}</tr></thead>
                <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        }
        .into_any(),
    }
    };
    view! {
        <section class="card stored">
            <h2>"Stored in the last 24 hours"</h2>
            {content}
            <a class="hint" href=Page::Dashboard.path()>"Open the dashboard"</a>
        </section>
    }
}

fn row(stored: Stored) -> impl IntoView {
    let counts = [stored.n, stored.errors, stored.gave_up, stored.missing];
    view! {
        <tr>
            <th scope="row">{stored.group.model.unwrap_or_else(|| "(not named)".into())}</th>
            <td>{duration(stored.p50)}</td>
            <td>{duration(stored.p95)}</td>
            {counts.map(|count| view! { <td>{count}</td> })}
        </tr>
    }
}
