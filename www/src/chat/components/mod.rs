//! One component in each file.

mod chat_pane;
mod composer;
mod measurement;
mod message;
mod page;
mod source_panel;
mod timeline;

pub use page::ChatPage;
