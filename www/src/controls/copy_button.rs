use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::page;
use crate::timers::Alarm;

const SAID_FOR_MS: f64 = 3_000.0;

/// Puts text on the clipboard, and says whether that worked.
#[component]
pub fn CopyButton(label: &'static str, #[prop(into)] text: Callback<(), String>) -> impl IntoView {
    let (result, alarm) = (
        RwSignal::new(None),
        StoredValue::new_local(Alarm::default()),
    );
    let copy = move |_| {
        let copying = page::copy(&text.run(()));
        spawn_local(async move {
            result.try_set(Some(if copying.await {
                "Copied"
            } else {
                "The browser did not allow copying"
            }));
            alarm
                .try_update_value(|alarm| alarm.after(Some(SAID_FOR_MS), move || result.set(None)));
        });
    };
    view! {
        <span class="copy">
            <button type="button" class="button" on:click=copy>{label}</button>
            <span role="status">{result}</span>
        </span>
    }
}
