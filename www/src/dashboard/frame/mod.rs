//! What stands around every page: the tabs, the filters, and how fresh the figures are.

mod chips;
mod label_search;
mod period;
mod source_note;
mod status;
mod unlock;

use firstink_www::http::Failure;
use leptos::prelude::*;

use crate::address::{Page, parameters_of};
use crate::feed::Feed;
use crate::pages;
use crate::parts::{block, paragraph, reactive};
use crate::session::{DataSource, Session};

pub fn dashboard(is_demo: bool) -> AnyView {
    let session = Session::new(is_demo);
    let page = Memo::new(move |_| session.address.read().page);
    Effect::new(move || {
        document().set_title(&format!("{} · firstink", page.get().title()));
        window().scroll_to_with_x_and_y(0.0, 0.0);
    });
    let tab = move |to: Page| {
        let href = move || session.address.read().on(to).href();
        view! { <a href=href aria-current=move || (page.get() == to).then_some("page")>{to.title()}</a> }
    };
    view! {
        <div class="dashboard">
            <nav class="tabs" aria-label="Dashboard">{Page::ALL.map(tab)}</nav>
            <For each=move || [page.get()] key=|page| page.title() let:page>{framed(session, page)}</For>
            {pages::files::files(session)}
            {pages::request_dialog::request_dialog(session)}
        </div>
    }
    .into_any()
}

/// Whether a page shows its figures, the form for a token, or the advice for an empty store.
#[derive(Clone, Copy, PartialEq)]
enum PageState {
    Open,
    Locked,
    Empty,
}

/// A page with all that stands around it.
///
/// A `<For>` over one item, here and above, builds its child anew when the key changes, and only then.
fn framed(session: Session, page: Page) -> AnyView {
    let Some((route, build)) = pages::content_of(page) else {
        return ().into_any();
    };
    let feed = Feed::of_address(session, route, parameters_of(page));
    let state = Memo::new(move |before: Option<&PageState>| {
        let status = feed.status.read();
        match (&status.failure, status.has_records) {
            (Some(Failure::NeedsToken), _) => PageState::Locked,
            (_, Some(false)) => PageState::Empty,
            // The form for the token stays while a token is being tried.
            (None, None) if before == Some(&PageState::Locked) => PageState::Locked,
            _ => PageState::Open,
        }
    });
    let was_empty = use_empty_collector(session, state);
    let content = move || match state.get() {
        PageState::Locked => unlock::unlock(session.token, feed),
        PageState::Empty => pages::sources::without_records(session),
        PageState::Open => {
            let is_new = was_empty.get_untracked()
                && session.source.get_untracked() == DataSource::Collector;
            view! {
                {is_new.then(|| view! { <p class="first-record" role="status">"The first record has arrived."</p> })}
                {filters(session, feed)}
                <div role="status">{reactive(move || notice(feed))}</div>
                <div class="cards" aria-busy=move || feed.status.read().is_loading.to_string()>{build(session, feed)}</div>
            }
            .into_any()
        }
    };
    view! {
        {status::status(session, feed)}
        <div class="page">
            {reactive(move || source_note::source_note(session))}
            <For each=move || [state.get()] key=|state| *state as u8 let:_>{content()}</For>
        </div>
    }
    .into_any()
}

/// Returns a signal that turns true once the collector is seen to have no records.
/// The demo switches to its simulated week instead, unless a source was chosen.
fn use_empty_collector(session: Session, state: Memo<PageState>) -> RwSignal<bool> {
    let was_empty = RwSignal::new(false);
    Effect::new(move || {
        let address = session.address.get_untracked();
        if state.get() != PageState::Empty
            || session.source.get_untracked() != DataSource::Collector
        {
            return;
        }
        if session.is_demo && !address.has("source") {
            let _ = location().replace(&address.with("source", "week").href());
        } else {
            was_empty.set(true);
        }
    });
    was_empty
}

fn filters(session: Session, feed: Feed) -> AnyView {
    let controls = vec![
        period::period(session),
        label_search::label_search(session),
        status::copy_link(session, feed),
    ];
    view! {
        <section class="toolbar" aria-label="Period and filters">
            {block("controls", controls)}
            {reactive(move || chips::chips(&session.address()))}
        </section>
    }
    .into_any()
}

fn notice(feed: Feed) -> Option<AnyView> {
    if let Some(cause) = feed.problem() {
        return Some(
            view! {
                <p class="notice">
                    {format!("The figures cannot be fetched: {cause}. ")}
                    <button class="plain" on:click=move |_| feed.retry()>"Try again"</button>
                </p>
            }
            .into_any(),
        );
    }
    let has_no_match = feed.status.read().has_records == Some(true) && !feed.has_figures();
    if !has_no_match {
        return None;
    }
    Some(paragraph(
        "notice",
        "No request matches this period and these filters.",
    ))
}
