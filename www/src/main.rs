//! The firstink app: the lab, a chat that measures itself, and the frame around the dashboard.

mod app;
mod chat;
mod dashboard_host;
mod host;
mod lab;
mod masthead;
mod model;
mod route;
mod tab;
mod timeline;

use firstink_www::{analyst, controls, http, numeric_setting, page, timers, words};

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(app::App);
}
