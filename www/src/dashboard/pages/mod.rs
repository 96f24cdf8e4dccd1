//! One module for each page.

mod experiments;
mod explore;
pub mod files;
mod overview;
pub mod request_dialog;
mod requests;
mod routing;
pub mod sources;

use leptos::prelude::AnyView;

use crate::address::Page;
use crate::feed::Feed;
use crate::session::Session;

/// Builds a page's cards. It is called once, and the cards then follow the feed.
pub type Build = fn(Session, Feed) -> Vec<AnyView>;

/// The route that a page's figures come from, and what shows them. The page Files has no figures.
pub fn content_of(page: Page) -> Option<(&'static str, Build)> {
    Some(match page {
        Page::Overview => ("overview", overview::overview),
        Page::Explore => ("explore", explore::explore),
        Page::Requests => ("requests", requests::requests),
        Page::Experiments => ("experiment", experiments::experiments),
        Page::Sources => ("sources", sources::sources),
        Page::Routing => ("routing", routing::routing),
        Page::Files => return None,
    })
}
