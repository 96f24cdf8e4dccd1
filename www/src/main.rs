//! The firstink app: a chat that measures itself and shows waiting against reading.

mod chart;
mod components;
mod figures;
mod http;
mod source;
mod use_chat;
mod use_measurements;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(components::App);
}
