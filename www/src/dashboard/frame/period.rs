//! Chooses the period: one of the usual ones, or one that is typed.

use firstink_www::controls::{Binding, Choice};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::session::Session;
use crate::time::{as_typed, from_typed};

const USUAL_PERIODS: [(&str, &str); 5] = [
    ("1h", "1 h"),
    ("24h", "24 h"),
    ("7d", "7 d"),
    ("30d", "30 d"),
    ("", "All"),
];

pub fn period(session: Session) -> AnyView {
    let chosen = Memo::new(move |_| {
        let address = session.address.read();
        (!address.has("until")).then(|| address.get("since").to_owned())
    });
    let choose = move |since: Option<String>| {
        session
            .address()
            .during(&since.unwrap_or_default(), "")
            .open()
    };
    let options = USUAL_PERIODS.map(|(since, words)| (Some(since.to_owned()), words));
    let since = use_draft(session, "since");
    let until = use_draft(session, "until");
    let apply = move |event: SubmitEvent| {
        event.prevent_default();
        session
            .address()
            .during(&from_typed(&since.read()), &from_typed(&until.read()))
            .open();
    };
    view! {
        <Choice label="Period" class="segments" options value=Binding::new(chosen, choose) />
        <form class="typed-period menu" aria-label="Another period, in UTC" on:submit=apply>
            <label><span>"From"</span><input name="since" placeholder="YYYY-MM-DD hh:mm" autocomplete="off" bind:value=since /></label>
            <label><span>"to"</span><input name="until" placeholder="now" autocomplete="off" bind:value=until /></label>
            <span>"UTC"</span>
            <button class="plain">"Apply"</button>
        </form>
    }
    .into_any()
}

/// The text of a field. It follows the address, and changes that only once it is applied.
fn use_draft(session: Session, name: &'static str) -> RwSignal<String> {
    let draft = RwSignal::new(String::new());
    let given = session.parameter(name);
    Effect::new(move || draft.set(as_typed(&given.get())));
    draft
}
