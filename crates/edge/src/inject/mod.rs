//! `--inject`: measures an app's pages without any change to the app.

mod html;
mod page;
mod policy;
mod routes;

pub use page::PageRequest;
pub use routes::{PREFIX, serve_kit};
