//! One step of the player, and the timing of the next.

use leptos::prelude::*;
use wasm_bindgen::UnwrapThrowExt;

use super::{Clock, Machinery, Phase, Player, Take};
use crate::timers::now;

impl Machinery {
    pub(super) fn takes(&mut self) -> impl Iterator<Item = &mut Take> {
        self.stages.iter_mut().flat_map(|stage| &mut stage.takes)
    }
}

impl Player {
    /// Chunks are fed and shown when they are due, as a network would bring them. What needs layout
    /// waits for a frame.
    pub(super) fn tick(self, is_frame: bool) {
        let (clock_ms, phase) = (self.clock_ms(), self.phase.get_untracked());
        let (streams, machinery) = (
            self.streams.read_untracked(),
            &mut *self.machinery.write_value(),
        );
        // All are fed first, so that one pane's rendering does not make the next one's stamp late.
        machinery
            .takes()
            .for_each(|take| take.feed(&streams.lanes[take.stream].1, clock_ms));
        let (mut is_current, mut is_over, mut length_ms, mut next_ms) = (true, true, 0.0_f64, None);
        for take in machinery.takes() {
            let script = &streams.lanes[take.stream].1;
            is_current &= take.show(script, clock_ms).unwrap_throw();
            is_over &= take.is_over(script, clock_ms);
            length_ms = length_ms.max(take.last_ms(script));
            next_ms = next_ms
                .into_iter()
                .chain(take.next_ms(script, clock_ms))
                .reduce(f64::min);
        }
        if is_frame && !machinery.is_real_time {
            machinery
                .takes()
                .for_each(|take| take.hold_animations(clock_ms));
        }
        if is_frame {
            machinery
                .stages
                .iter_mut()
                .for_each(|stage| stage.follow(phase != Phase::Paused));
        }

        let is_playing = phase == Phase::Playing;
        let has_ended = is_playing && is_over && is_current;
        if has_ended {
            machinery.clock = Clock::standing_at(length_ms);
            self.phase.set(Phase::Ended);
        }
        if is_frame || !is_playing || has_ended {
            self.at_ms.set(if is_playing && is_over {
                length_ms
            } else {
                clock_ms
            });
            self.length_ms
                .maybe_update(|known| std::mem::replace(known, length_ms) != length_ms);
        }
        if is_playing || !is_current || !is_frame {
            machinery.alarm.next_frame(move || self.tick(true));
        }
        let wait_ms = next_ms
            .filter(|_| is_playing)
            .map(|ms| machinery.clock.ms_until(ms, now()));
        machinery.alarm.after(wait_ms, move || self.tick(false));
    }
}
