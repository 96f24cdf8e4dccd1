//! The firstink app: a chat that measures itself and shows waiting against reading.

mod app;
mod chat;
mod http;
mod records;
mod timers;
mod words;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(app::App);
}
