use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::feed::Feed;

/// Asks for a read token.
pub fn unlock(token: RwSignal<String>, feed: Feed) -> AnyView {
    let is_wrong = move || !token.read().is_empty() && feed.problem().is_some();
    let draft = RwSignal::new(String::new());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        token.set(draft.get().trim().into());
    };
    view! {
        <form class="card welcome unlock" on:submit=submit>
            <h2>"This collector needs a read token"</h2>
            <div class="actions">
                <input type="password" name="token" aria-label="Read token" autocomplete="current-password" required bind:value=draft />
                <button class="button primary">"Open"</button>
            </div>
            <p class="problem" role="status">{move || is_wrong().then_some("That token does not allow reading.")}</p>
            <p class="hint">"It is kept in this tab only."</p>
        </form>
    }
    .into_any()
}
