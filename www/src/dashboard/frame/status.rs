//! How fresh the figures are, the lock, and a link to them.

use firstink_www::controls::CopyButton;
use leptos::prelude::*;

use crate::address::Address;
use crate::feed::{Feed, Status};
use crate::session::{DataSource, Session};
use crate::time::{exact_clock, iso};

pub fn status(session: Session, feed: Feed) -> AnyView {
    let state = move || state_of(&feed.status.read(), session.source.get());
    let updated = move || {
        let ms = feed.status.read().updated_ms?;
        (session.source.get() == DataSource::Collector)
            .then(|| format!("Updated {} UTC", exact_clock(ms)))
    };
    let can_lock =
        move || !session.token.read().is_empty() && feed.status.read().updated_ms.is_some();
    view! {
        <div class="freshness">
            <span class="state" data-state=state>{state}</span>
            <span>{updated}</span>
            <button class="button lock" hidden=move || !can_lock() on:click=move |_| session.token.set(String::new())>"Lock"</button>
        </div>
    }
    .into_any()
}

fn state_of(status: &Status, source: DataSource) -> &'static str {
    if status.failure.is_some() {
        return "Not live";
    }
    if status.is_loading {
        return "Loading";
    }
    if status.is_overdue {
        return "Waiting for the collector";
    }
    match source {
        DataSource::Collector => "Live",
        DataSource::SimulatedWeek => "Simulated",
        DataSource::Files => "From files",
    }
}

/// Copies a link with the period that is on screen. The address of "1 h" would show another hour tomorrow.
pub fn copy_link(session: Session, feed: Feed) -> AnyView {
    let link = move || whole_url(&with_fixed_period(session.address(), &feed.status.read()));
    view! { <CopyButton label="Copy a fixed link" text=link /> }.into_any()
}

fn with_fixed_period(address: Address, status: &Status) -> Address {
    // A page without a period gets none, because an end would leave out the records that have no time.
    if !address.has("since") && !address.has("until") {
        return address;
    }
    let Some(until_ms) = status.until_ms else {
        return address;
    };
    let since = status.since_ms.map(iso).unwrap_or_default();
    address.with("since", &since).with("until", &iso(until_ms))
}

fn whole_url(address: &Address) -> String {
    let here = location().href().unwrap_or_default();
    format!(
        "{}{}",
        here.split('#').next().unwrap_or_default(),
        address.href()
    )
}
