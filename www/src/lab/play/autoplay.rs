//! The lab plays by itself when it is first opened, so that it has figures to show.

use std::cell::Cell;

use leptos::prelude::*;

use super::player::{Phase, Player};
use crate::lab::setup::{Setup, Source};
use crate::page::prefers;
use crate::timers::Scheduler;

/// The run starts this late, because the page's own start-up must not count as waiting.
const SETTLING_MS: f64 = 300.0;

thread_local!(static HAS_OPENED: Cell<bool> = const { Cell::new(false) });

pub fn use_autoplay(player: Player, setup: RwSignal<Setup>) {
    if HAS_OPENED.replace(true) || prefers("(prefers-reduced-motion: reduce)") {
        return;
    }
    let opened_with = setup.get_untracked();
    let play = move || {
        let is_untouched =
            player.phase.get_untracked() == Phase::Ready && *setup.read_untracked() == opened_with;
        // A live model costs money, so only a person may ask it.
        if is_untouched && opened_with.source != Source::Live {
            player.play(None);
            player.is_autoplay.set(true);
        }
    };
    let scheduler = StoredValue::new_local(Scheduler::default());
    // A hidden tab gets no frame, so the run waits until somebody can see it.
    let play_when_visible = move || scheduler.read_value().next_frame(play);
    scheduler
        .write_value()
        .after(SETTLING_MS, play_when_visible);
}
