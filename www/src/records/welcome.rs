use leptos::prelude::*;

use super::stored_table::StoredTable;

/// What `firstink serve` shows: how to send records, and those that have come.
#[component]
pub fn Welcome() -> impl IntoView {
    let tag = format!("<script src=\"{}/firstink.js\"></script>", location().origin().unwrap_or_default());
    view! {
        <div class="welcome">
            <section class="card">
                <h2>"Measure your app"</h2>
                <p>"Put this line first in its " <code>"<head>"</code> ", then ask it something."</p>
                <pre><code>{tag}</code></pre>
                <p class="hint">"No app at hand? " <code>"firstink demo"</code> " brings a chat of its own."</p>
            </section>
            <StoredTable />
        </div>
    }
}
