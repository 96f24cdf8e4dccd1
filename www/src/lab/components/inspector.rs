use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::look_tab::LookTab;
use super::pane_settings::PaneSettings;
use super::real_timings::RealTimings;
use super::stream_tab::StreamTab;
use super::text_tab::TextTab;
use crate::controls::{Binding, Choice};
use crate::lab::setup::Setup;
use crate::lab::timings::Timings;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Stream,
    Panes,
    Text,
    Look,
}

const TABS: [(Tab, &str); 4] = [
    (Tab::Stream, "Stream"),
    (Tab::Panes, "Panes"),
    (Tab::Text, "Text"),
    (Tab::Look, "Look"),
];

/// All settings. The tabs are only hidden, so that a file can be dropped whichever is open.
#[component]
pub fn Inspector(setup: RwSignal<Setup>, timings: Timings) -> impl IntoView {
    let open_tab = RwSignal::new(Tab::Stream);
    let whole = Binding::to(setup);
    let is_closed = move |tab: Tab| move || open_tab.get() != tab;
    let count = Memo::new(move |_| setup.read().panes.len());
    view! {
        <form class="card inspector" aria-label="Settings" novalidate on:submit=|event: SubmitEvent| event.prevent_default()>
            <Choice label="Settings for" class="segments" options=TABS value=Binding::to(open_tab) />
            <div class="tab" hidden=is_closed(Tab::Stream)><StreamTab setup /><RealTimings setup timings /></div>
            <div class="tab" hidden=is_closed(Tab::Panes)>
                <For each=move || 0..count.get() key=|index| *index let:index>
                    <PaneSettings setup index />
                </For>
            </div>
            <div class="tab" hidden=is_closed(Tab::Text)><TextTab texts=whole.part(|setup| &mut setup.texts) /></div>
            <div class="tab" hidden=is_closed(Tab::Look)><LookTab look=whole.part(|setup| &mut setup.look) /></div>
        </form>
    }
}
