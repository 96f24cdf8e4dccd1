//! A chat that measures itself and shows waiting against reading.

mod chart;
mod components;
mod exchange;
mod figures;
mod source;
mod use_chat;
mod use_latest_record;
mod use_report;

pub use components::ChatPage;
