use leptos::html::Dialog;
use leptos::prelude::*;

use crate::controls::{Binding, Choice, CopyButton};
use crate::lab::handover::{html_page, react_component};
use crate::lab::play::Player;
use crate::lab::setup::{Setup, Source};
use crate::lab::stream::Streams;
use crate::page::save_file;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Html,
    React,
}

const FORMATS: [(Format, &str); 2] = [(Format::Html, "HTML"), (Format::React, "React")];

impl Format {
    fn about(self) -> &'static str {
        match self {
            Self::Html => "One file that works as it is, and plays this pane's own stream.",
            Self::React => {
                "Components for the AI SDK: give <Messages chat={chat} /> what useChat returns."
            }
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::React => "jsx",
        }
    }
}

/// A pane's code, to copy or to save.
#[component]
pub fn ExportDialog(
    setup: RwSignal<Setup>,
    player: Player,
    /// The dialog is open while this names a pane.
    exported: RwSignal<Option<usize>>,
) -> impl IntoView {
    let dialog = NodeRef::<Dialog>::new();
    let format = RwSignal::new(Format::Html);
    let pane = Memo::new(move |_| setup.read().panes.get(exported.get()?).cloned());
    let variant = move || pane.get().map(|pane| pane.variant()).unwrap_or_default();
    let code = Memo::new(move |_| {
        let (Some(index), Some(pane)) = (exported.get(), pane.get()) else {
            return String::new();
        };
        let setup = setup.read();
        match format.get() {
            Format::Html => html_page(&setup, &streams_to_copy(&setup, player), index),
            Format::React => react_component(&setup, &pane),
        }
    });
    let save = move |_| {
        let name = format!("{}.{}", variant(), format.get().extension());
        save_file(&name, &code.read());
    };
    Effect::new(move || {
        if let Some(dialog) = dialog.get()
            && exported.read().is_some()
        {
            let _ = dialog.show_modal();
        }
    });
    view! {
        <dialog class="card" aria-labelledby="export-title" node_ref=dialog on:close=move |_| exported.set(None)>
            <h2 id="export-title">{move || pane.get().map_or("Strategy", |pane| pane.strategy().title)}</h2>
            <p>
                {move || format.get().about()} " Where firstink measures the page, its answers are labelled "
                <code>"variant: " {variant}</code> ". With a second design, the dashboard's page Experiments says which keeps more people."
            </p>
            <form method="dialog">
                <Choice label="Format" class="segments" options=FORMATS value=Binding::to(format) />
                <CopyButton label="Copy the code" text=move || code.get() />
                <button type="button" class="button save" on:click=save>"Save as a file"</button>
                <button class="button">"Close"</button>
            </form>
            <pre tabindex="0" role="region" aria-label="The code">{code}</pre>
        </dialog>
    }
}

/// Until a live model has answered, the simulated stream stands in for it.
fn streams_to_copy(setup: &Setup, player: Player) -> Streams {
    if setup.source != Source::Live {
        return Streams::of(setup);
    }
    let played = player.streams.read_untracked();
    if played.shared().end.is_none() {
        return Streams::of(&Setup {
            source: Source::Simulated,
            ..setup.clone()
        });
    }
    played.clone()
}
