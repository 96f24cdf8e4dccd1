//! One component in each file.

mod chat_pane;
mod composer;
mod measurement;
mod message;
mod page;
mod source_panel;
mod stored_table;
mod timeline;

pub use page::ChatPage;
