//! What an edit of the set-up does to the player.

use leptos::prelude::*;

use super::{Clock, Phase, Player};
use crate::lab::setup::{MAX_PANES, Setup};
use crate::lab::stream::{Script, Streams};

/// Before the first run, the panes show this point of the wait.
const POSTER_SHARE: f64 = 0.6;

impl Player {
    /// Takes over an edited set-up, and keeps the position and the figures that the edit leaves true.
    pub(super) fn adopt(self, setup: Setup, is_first: bool) {
        let old = std::mem::replace(&mut *self.setup.write_value(), setup.clone());
        let is_same_stream = !is_first && setup.streams_as(&old);
        if is_same_stream && (&setup.panes, &setup.look) == (&old.panes, &old.look) {
            return;
        }
        let mut streams = Streams::of(&setup);
        if is_same_stream {
            streams.lanes[0].1 = self.shared(Script::clone);
        } else {
            self.machinery.write_value().live = None;
            self.problem.set(None);
        }
        self.streams.set(streams);
        let at_ms = self.clock_ms();
        self.set_stages(None);
        for pane in 0..MAX_PANES {
            if !is_same_stream
                || setup.look != old.look
                || setup.panes.get(pane) != old.panes.get(pane)
            {
                self.meter.clear(pane, 0);
            }
        }
        let keeps_position = is_same_stream && self.phase.get_untracked() == Phase::Paused;
        let poster_ms = self.shared(Script::first_answer_ms).unwrap_or(0.0) * POSTER_SHARE;
        self.machinery.write_value().clock =
            Clock::standing_at(if keeps_position { at_ms } else { poster_ms });
        self.enter(if keeps_position {
            Phase::Paused
        } else {
            Phase::Ready
        });
    }
}
