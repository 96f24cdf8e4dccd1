//! One component in each file.

mod app;
mod chat_pane;
mod composer;
mod demo;
mod measurement;
mod message;
mod source_panel;
mod stored_table;
mod timeline;
mod welcome;

pub use app::App;
