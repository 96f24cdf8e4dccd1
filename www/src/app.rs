use leptos::prelude::*;
use serde::Deserialize;

use crate::chat::ChatPage;
use crate::http;
use crate::records::Welcome;

/// What `firstink demo` offers. `firstink serve` has no such route.
#[derive(Clone, Deserialize)]
struct Sources {
    model: Option<String>,
}

/// The whole page.
#[component]
pub fn App() -> impl IntoView {
    let sources = LocalResource::new(|| http::get_json::<Sources>("demo/sources"));
    view! {
        <header class="masthead">
            <h1>"firstink"</h1>
            <p>"First you wait, then you read. Both are measured here, in your browser."</p>
        </header>
        {move || {
            sources.get().map(|sources| match sources {
                Some(Sources { model }) => view! { <ChatPage model /> }.into_any(),
                None => view! { <Welcome /> }.into_any(),
            })
        }}
    }
}
