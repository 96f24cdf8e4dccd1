use leptos::prelude::*;

use super::announcer::Announcer;
use super::export_dialog::ExportDialog;
use super::inspector::Inspector;
use super::notice::Notice;
use super::pane_card::PaneCard;
use super::source_picker::SourcePicker;
use super::strategy_styles::StrategyStyles;
use super::timeline::LabTimeline;
use super::transport::Transport;
use crate::lab::play::{Player, use_autoplay};
use crate::lab::setup::Setup;
use crate::lab::timings::use_timings;

/// The panes, their timeline and all settings.
#[component]
pub fn LabPage(
    setup: RwSignal<Setup>,
    /// The name of the real model, if there is one.
    model: Option<String>,
) -> impl IntoView {
    let player = Player::new(setup.into());
    use_autoplay(player, setup);
    let timings = use_timings();
    let count = Memo::new(move |_| setup.read().panes.len());
    let exported = RwSignal::new(None);
    view! {
        <StrategyStyles />
        <div class="lab">
            <div class="bench">
                <Transport setup player />
                <SourcePicker setup model />
                <div
                    class="panes"
                    class:sized=move || setup.read().look.width_px != 0
                    data-count=count
                    style=move || setup.read().look.declarations().concat()
                >
                    <For each=move || 0..count.get() key=|index| *index let:index>
                        <PaneCard setup player index exported />
                    </For>
                </div>
                <Notice player />
                <LabTimeline setup player timings />
            </div>
            <Inspector setup timings />
        </div>
        <Announcer setup player />
        <ExportDialog setup player exported />
    }
}
