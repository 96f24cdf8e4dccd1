use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::page;
use crate::timers::Scheduler;

const MESSAGE_DURATION_MS: f64 = 3_000.0;

/// Puts text on the clipboard, and says whether that worked.
#[component]
pub fn CopyButton(label: &'static str, #[prop(into)] text: Callback<(), String>) -> impl IntoView {
    let result = RwSignal::new(None);
    let scheduler = StoredValue::new_local(Scheduler::default());
    let copy = move |_| {
        let copying = page::copy(&text.run(()));
        spawn_local(async move {
            let message = if copying.await {
                "Copied"
            } else {
                "The browser did not allow copying"
            };
            result.try_set(Some(message));
            let clear = move || result.set(None);
            scheduler.try_update_value(|scheduler| scheduler.after(MESSAGE_DURATION_MS, clear));
        });
    };
    view! {
        <span class="copy">
            <button type="button" class="button" on:click=copy>{label}</button>
            <span role="status">{result}</span>
        </span>
    }
}
