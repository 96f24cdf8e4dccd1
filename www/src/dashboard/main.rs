//! The dashboard, for those who run the service. The app loads this module, and mounts it in its own page.

mod address;
mod charts;
mod feed;
mod frame;
mod pages;
mod parts;
mod scales;
mod session;
mod time;
mod words;

use std::any::Any;
use std::cell::RefCell;

use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlElement;

thread_local! {
    /// Dropping it takes the dashboard off the page.
    static MOUNTED: RefCell<Option<Box<dyn Any>>> = RefCell::default();
}

fn main() {
    console_error_panic_hook::set_once();
}

/// Shows the dashboard in this element. If `is_demo` is true, it also offers the simulated week.
#[wasm_bindgen]
pub fn mount(parent: HtmlElement, is_demo: bool) {
    let handle = leptos::mount::mount_to(parent, move || frame::dashboard(is_demo));
    MOUNTED.set(Some(Box::new(handle)));
}

/// Takes the dashboard off the page, and ends its requests to the collector.
#[wasm_bindgen]
pub fn unmount() {
    MOUNTED.take();
}
