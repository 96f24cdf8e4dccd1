//! What the app and the dashboard share. Each of them is a wasm module of its own.

#![expect(missing_docs, reason = "only this package's programs use the library")]

pub mod analyst;
pub mod controls;
pub mod dashboard_page;
pub mod http;
pub mod numeric_setting;
pub mod page;
pub mod read_token;
pub mod replay_link;
pub mod timers;
pub mod words;
