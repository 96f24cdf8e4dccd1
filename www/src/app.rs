use leptos::prelude::*;
use serde::Deserialize;

use crate::chat::ChatPage;
use crate::dashboard_host::DashboardHost;
use crate::http;
use crate::lab::{LabPage, VotePage, WhatIfPage, use_linked_setup};
use crate::masthead::Masthead;
use crate::route::Page::{self, Chat, Dashboard, Lab, Vote, WhatIf};
use crate::route::use_route;

/// What `firstink demo` offers. `firstink serve` has no such route.
#[derive(Clone, Deserialize)]
struct Sources {
    model: Option<String>,
}

/// The whole page. What it offers depends on what serves it.
#[component]
pub fn App() -> impl IntoView {
    let site = LocalResource::new(|| async {
        if document()
            .document_element()
            .is_some_and(|root| root.has_attribute("data-firstink-static"))
        {
            return (&[Lab, Vote, WhatIf][..], None);
        }
        match http::get_json::<Sources>("demo/sources").await {
            Some(Sources { model }) => (&[Lab, Vote, WhatIf, Chat, Dashboard], model),
            None => (&[Dashboard, Lab, Vote, WhatIf], None),
        }
    });
    move || {
        site.get()
            .map(|(pages, model)| view! { <Site pages model /> })
    }
}

#[component]
fn Site(
    pages: &'static [Page],
    /// The name of the real model, if there is one.
    model: Option<String>,
) -> impl IntoView {
    let route = use_route(pages);
    let page = Memo::new(move |_| route.read().page);
    let (setup, problem) = use_linked_setup(route, model.is_some());
    let content = move || {
        let (page, model) = (page.get(), model.clone());
        document().set_title(&format!("{} · firstink", page.title()));
        match page {
            Lab => view! { <LabPage setup model /> }.into_any(),
            Vote => view! { <VotePage setup /> }.into_any(),
            WhatIf => view! { <WhatIfPage setup /> }.into_any(),
            Chat => view! { <ChatPage model /> }.into_any(),
            Dashboard => view! { <DashboardHost is_demo=pages.contains(&Chat) /> }.into_any(),
        }
    };
    view! {
        <Masthead pages page />
        <main>
            {move || problem.get().map(|problem| view! { <p class="notice" role="alert">{problem}</p> })}
            {content}
        </main>
    }
}
