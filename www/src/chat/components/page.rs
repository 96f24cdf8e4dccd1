use leptos::prelude::*;

use super::chat_pane::ChatPane;
use super::measurement::Measurement;
use super::source_panel::SourcePanel;
use super::stored_table::StoredTable;
use crate::chat::source::ChatSource;
use crate::chat::use_chat::use_chat;
use crate::chat::use_latest_record::use_latest_record;

/// The chat, its source and its measurements.
#[component]
pub fn ChatPage(
    /// The name of the real model, if there is one.
    model: Option<String>,
) -> impl IntoView {
    let source = ChatSource::new(model);
    let record = use_latest_record(source);
    view! {
        <div class="demo">
            <ChatPane chat=use_chat(source) />
            <div class="instruments">
                <Measurement record />
                <SourcePanel source />
                <StoredTable />
            </div>
        </div>
    }
}
