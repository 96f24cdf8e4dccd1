//! The firstink app: the lab, a chat that measures itself, and the dashboard.

mod analyst;
mod app;
mod chat;
mod controls;
mod dashboard;
mod http;
mod knob;
mod lab;
mod masthead;
mod model;
mod page;
mod route;
mod timeline;
mod timers;
mod words;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(app::App);
}
