use leptos::prelude::*;

use super::chat_pane::ChatPane;
use super::measurement::Measurement;
use super::source_panel::SourcePanel;
use super::stored_table::StoredTable;
use crate::source::Source;
use crate::use_chat::use_chat;
use crate::use_measurements::use_latest_record;

/// The chat, its source and its measurements.
#[component]
pub fn Demo(
    /// The name of the real model, if there is one.
    model: Option<String>,
) -> impl IntoView {
    let source = Source::new(model);
    let record = use_latest_record();
    view! {
        <main class="demo">
            <ChatPane chat=use_chat(source) />
            <div class="instruments">
                <Measurement record />
                <SourcePanel source />
                <StoredTable />
            </div>
        </main>
    }
}
