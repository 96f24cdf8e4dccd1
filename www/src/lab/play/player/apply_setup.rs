//! What an edit of the set-up does to the player.

use leptos::prelude::*;

use super::{Phase, Player};
use crate::lab::play::clock::Clock;
use crate::lab::setup::Setup;
use crate::lab::stream::{Script, Streams};

/// Before the first run, the panes show the moment at this share of the wait.
const PREVIEW_SHARE: f64 = 0.6;

#[derive(Clone, Copy, PartialEq)]
enum SetupChange {
    /// The player gets its first set-up.
    Initial,
    Edit,
}

impl Player {
    /// Applies the set-up, and then each edit of it.
    pub(super) fn follow_setup(self, setup: Signal<Setup>) {
        Effect::new(move |earlier_run: Option<()>| {
            let change = match earlier_run {
                None => SetupChange::Initial,
                Some(()) => SetupChange::Edit,
            };
            self.apply_setup(setup.get(), change);
        });
    }

    /// Takes over a set-up, and keeps the position and the figures that still hold for it.
    fn apply_setup(self, setup: Setup, change: SetupChange) {
        let old = std::mem::replace(&mut *self.setup.write_value(), setup.clone());
        let is_same_stream = change == SetupChange::Edit && setup.has_same_stream(&old);
        let is_same_look = setup.look == old.look;
        if is_same_stream && is_same_look && setup.panes == old.panes {
            return;
        }
        let mut streams = Streams::of(&setup);
        if is_same_stream {
            // A live model's answer cannot be made again from the set-up.
            *streams.shared_mut() = self.with_shared(Script::clone);
        } else {
            self.state.write_value().live = None;
            self.problem.set(None);
        }
        self.streams.set(streams);
        let at_ms = self.clock_ms();
        self.reset_stages(None);
        for (index, measurements) in self.meter.panes.iter().enumerate() {
            let is_same_pane = setup.panes.get(index) == old.panes.get(index);
            if !(is_same_stream && is_same_look && is_same_pane) {
                measurements.clear();
            }
        }
        if is_same_stream && self.phase.get_untracked() == Phase::Paused {
            self.state.write_value().clock = Clock::standing_at(at_ms);
            self.enter(Phase::Paused);
        } else {
            let wait_ms = self.with_shared(Script::first_answer_ms).unwrap_or(0.0);
            self.state.write_value().clock = Clock::standing_at(wait_ms * PREVIEW_SHARE);
            self.enter(Phase::Ready);
        }
    }
}
