use firstink_www::controls::CopyButton;
use leptos::prelude::*;

/// What an empty collector shows.
pub fn welcome() -> AnyView {
    let here = location().href().unwrap_or_default();
    let base = here.split(['#', '?']).next().unwrap_or_default();
    let tag = StoredValue::new(format!("<script src=\"{base}firstink.js\"></script>"));
    view! {
        <section class="card welcome">
            <h2>"Measure your app"</h2>
            <p>"Put this line first in its " <code>"<head>"</code> ", then ask it something."</p>
            <pre><code>{tag.get_value()}</code></pre>
            <div class="actions">
                <CopyButton label="Copy the tag" text=move || tag.get_value() />
                <span class="listening">"Waiting for the first record"</span>
            </div>
            <p class="hint">
                "If the app cannot be changed, put " <code>"firstink edge --inject"</code> " in front of it. If you have no app at hand, "
                <code>"firstink demo"</code> " brings one."
            </p>
        </section>
    }
    .into_any()
}
