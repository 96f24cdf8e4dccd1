//! The dashboard's place in the app. The dashboard is a wasm module of its own, so that the lab does not load it.

use js_sys::Promise;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlElement;

#[wasm_bindgen(module = "/js/host.js")]
extern "C" {
    #[wasm_bindgen(js_name = showDashboard)]
    fn show_dashboard(parent: &HtmlElement, is_demo: bool) -> Promise;

    #[wasm_bindgen(js_name = hideDashboard)]
    fn hide_dashboard();
}

#[component]
pub fn DashboardHost(is_demo: bool) -> impl IntoView {
    let host = NodeRef::<Div>::new();
    let notice = RwSignal::new(Some("The dashboard is loading."));
    host.on_load(move |host| {
        spawn_local(async move {
            let failure = match JsFuture::from(show_dashboard(&host, is_demo)).await {
                Ok(_) => None,
                Err(_) => Some("The dashboard could not be loaded. Reload this page."),
            };
            notice.try_set(failure);
        });
    });
    on_cleanup(hide_dashboard);
    view! {
        {move || notice.get().map(|notice| view! { <p class="starting" role="status">{notice}</p> })}
        <div node_ref=host></div>
    }
}
