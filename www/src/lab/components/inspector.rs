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

const TABS: [&str; 4] = ["Stream", "Panes", "Text", "Look"];

/// All settings. The tabs are only hidden, so that a file can be dropped whichever is open.
#[component]
pub fn Inspector(setup: RwSignal<Setup>, timings: Timings) -> impl IntoView {
    let (tab, whole) = (RwSignal::new(TABS[0]), Binding::to(setup));
    let unless = move |index: usize| move || tab.get() != TABS[index];
    let count = Memo::new(move |_| setup.read().panes.len());
    view! {
        <form class="card inspector" aria-label="Settings" novalidate on:submit=|event: SubmitEvent| event.prevent_default()>
            <Choice label="Settings for" class="segments" options=TABS.map(|name| (name, name)) value=Binding::to(tab) />
            <div class="tab" hidden=unless(0)><StreamTab setup /><RealTimings setup timings /></div>
            <div class="tab" hidden=unless(1)>
                <For each=move || 0..count.get() key=|index| *index let:index>
                    <PaneSettings setup index />
                </For>
            </div>
            <div class="tab" hidden=unless(2)><TextTab texts=whole.part(|setup| &mut setup.texts) /></div>
            <div class="tab" hidden=unless(3)><LookTab look=whole.part(|setup| &mut setup.look) /></div>
        </form>
    }
}
