use leptos::prelude::*;

use crate::chat::use_report::{ReportRow, use_report};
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

const NO_RECORD: &str = "No record yet. One arrives a second after its answer ends.";

/// What the collector has stored in the last day.
#[component]
pub fn StoredTable() -> impl IntoView {
    let report = use_report();
    let content = move || match report.get() {
        None => view! { <p class="problem">"The collector does not answer."</p> }.into_any(),
        Some(rows) if rows.is_empty() => view! { <p class="hint">{NO_RECORD}</p> }.into_any(),
        Some(rows) => table(rows).into_any(),
    };
    view! {
        <section class="card stored">
            <h2>"Stored in the last 24 hours"</h2>
            {content}
            <a class="hint" href=Page::Dashboard.path()>"Open the dashboard"</a>
        </section>
    }
}

fn table(rows: Vec<ReportRow>) -> impl IntoView {
    view! {
        <table>
            <thead><tr>{COLUMNS.map(|name| view! { <th scope="col">{name}</th> })}</tr></thead>
            <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
}

fn row(figures: ReportRow) -> impl IntoView {
    let counts = [figures.n, figures.errors, figures.gave_up, figures.missing];
    view! {
        <tr>
            <th scope="row">{figures.group.model.unwrap_or_else(|| "(not named)".into())}</th>
            <td>{duration(figures.p50)}</td>
            <td>{duration(figures.p95)}</td>
            {counts.map(|count| view! { <td>{count}</td> })}
        </tr>
    }
}
