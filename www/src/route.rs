//! Which page is open. The whole route stands after the `#`, so that the app works under any path and
//! a set-up reaches no server's log.

use firstink_www::dashboard_page::{DashboardPage, ENTRY_PATH};
use leptos::ev::hashchange;
use leptos::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Page {
    Lab,
    Vote,
    WhatIf,
    Chat,
    Dashboard,
}

impl Page {
    pub fn path(self) -> &'static str {
        match self {
            Self::Lab => "#/lab",
            Self::Vote => "#/vote",
            Self::WhatIf => "#/what-if",
            Self::Chat => "#/chat",
            Self::Dashboard => ENTRY_PATH,
        }
    }

    fn has_path(self, path: &str) -> bool {
        self.path() == path || (self == Self::Dashboard && DashboardPage::with_path(path).is_some())
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Lab => "Lab",
            Self::Vote => "A/B vote",
            Self::WhatIf => "What if",
            Self::Chat => "Chat",
            Self::Dashboard => "Dashboard",
        }
    }

    pub fn open(self) {
        let _ = location().set_hash(self.path());
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub page: Page,
    /// What follows the `?`.
    pub query: String,
}

impl Route {
    /// An unknown path leads to the first of `pages`.
    fn parse(hash: &str, pages: &[Page]) -> Self {
        let (path, query) = hash.split_once('?').unwrap_or((hash, ""));
        Self {
            page: pages
                .iter()
                .copied()
                .find(|page| page.has_path(path))
                .unwrap_or(pages[0]),
            query: query.into(),
        }
    }
}

pub fn use_route(pages: &'static [Page]) -> ReadSignal<Route> {
    let read = move || Route::parse(&location().hash().unwrap_or_default(), pages);
    let (route, set_route) = signal(read());
    let listener = window_event_listener(hashchange, move |_| set_route.set(read()));
    on_cleanup(move || listener.remove());
    route
}
