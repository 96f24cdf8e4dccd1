use leptos::html::Dialog;
use leptos::prelude::*;

use crate::controls::CopyButton;
use crate::lab::setup::Setup;
use crate::lab::snippet::snippet;
use crate::page::save_file;

/// A pane's code, to copy or to save.
#[component]
pub fn ExportDialog(
    setup: RwSignal<Setup>,
    /// The dialog is open while this names a pane.
    exported: RwSignal<Option<usize>>,
) -> impl IntoView {
    let dialog = NodeRef::<Dialog>::new();
    let pane = Memo::new(move |_| setup.read().panes.get(exported.get()?).cloned());
    let variant = move || pane.get().map(|pane| pane.variant()).unwrap_or_default();
    let code = Memo::new(move |_| {
        pane.get()
            .map(|pane| snippet(&setup.read(), &pane))
            .unwrap_or_default()
    });
    Effect::new(move || {
        if let Some(dialog) = dialog.get().filter(|_| exported.read().is_some()) {
            let _ = dialog.show_modal();
        }
    });
    view! {
        <dialog class="card" aria-labelledby="export-title" node_ref=dialog on:close=move |_| exported.set(None)>
            <h2 id="export-title">{move || pane.get().map_or("Strategy", |pane| pane.strategy().title)}</h2>
            <p>
                "One HTML file that works as it is. Where firstink measures the page, its answers are labelled "
                <code>"variant: " {variant}</code> ". Add another design's template, and the dashboard's page Experiments says which keeps more people."
            </p>
            <form method="dialog">
                <CopyButton label="Copy the code" text=move || code.get() />
                <button type="button" class="button" on:click=move |_| save_file(&format!("{}.html", variant()), &code.read())>"Save as a file"</button>
                <button class="button">"Close"</button>
            </form>
            <pre tabindex="0" role="region" aria-label="The code">{code}</pre>
        </dialog>
    }
}
