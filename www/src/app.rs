use leptos::prelude::*;
use serde::Deserialize;

use crate::chat::ChatPage;
use crate::dashboard_host::DashboardHost;
use crate::host::Host;
use crate::http;
use crate::lab::{LabPage, VotePage, WhatIfPage, use_audience, use_linked_setup};
use crate::masthead::Masthead;
use crate::route::Page::{Chat, Dashboard, Lab, Vote, WhatIf};
use crate::route::use_route;

/// What `firstink demo` offers. `firstink serve` has no such route.
#[derive(Clone, Deserialize)]
struct DemoSources {
    model: Option<String>,
}

/// The whole page. What it offers depends on what serves it.
#[component]
pub fn App() -> impl IntoView {
    let site = LocalResource::new(|| async {
        if is_static_site() {
            return (Host::Static, None);
        }
        match http::get_json::<DemoSources>("demo/sources").await {
            Some(DemoSources { model }) => (Host::Demo, model),
            None => (Host::Collector, None),
        }
    });
    move || {
        site.get()
            .map(|(host, model)| view! { <Site host model /> })
    }
}

/// True if the page is one of the files that `firstink lab` writes.
fn is_static_site() -> bool {
    document()
        .document_element()
        .is_some_and(|root| root.has_attribute("data-firstink-static"))
}

#[component]
fn Site(
    host: Host,
    /// The name of the real model, if there is one.
    model: Option<String>,
) -> impl IntoView {
    provide_context(host);
    let pages = host.pages();
    let route = use_route(pages);
    let page = Memo::new(move |_| route.read().page);
    let (setup, problem) = use_linked_setup(route, model.as_deref());
    let audience = use_audience(route, setup);
    let content = move || {
        let page = page.get();
        let model = model.clone();
        document().set_title(&format!("{} · firstink", page.title()));
        match page {
            Lab => view! { <LabPage setup model /> }.into_any(),
            Vote => view! { <VotePage setup audience /> }.into_any(),
            WhatIf => view! { <WhatIfPage setup /> }.into_any(),
            Chat => view! { <ChatPage model /> }.into_any(),
            Dashboard => view! { <DashboardHost is_demo=host == Host::Demo /> }.into_any(),
        }
    };
    view! {
        <Masthead pages page is_voter=audience.is_voter />
        <main>
            {move || problem.get().map(|problem| view! { <p class="notice" role="alert">{problem}</p> })}
            {content}
        </main>
    }
}
