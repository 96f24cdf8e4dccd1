//! One step of the player, and the timing of the next.
//!
//! Chunks are fed and shown when they are due, as a network would bring them. Work that needs layout
//! waits for an animation frame.

use leptos::prelude::*;
use wasm_bindgen::UnwrapThrowExt;

use super::state::PlayerState;
use super::{Phase, Player};
use crate::lab::play::clock::Clock;
use crate::lab::play::stage_view::Scroll;
use crate::lab::stream::Streams;
use crate::timers::now;

#[derive(Clone, Copy, PartialEq)]
enum TickCause {
    AnimationFrame,
    /// A timer, a live model's chunk or a control.
    Event,
}

/// How far all playbacks together have come.
struct Progress {
    /// Each shows all the text that is due.
    has_caught_up: bool,
    is_over: bool,
    /// When the last of them has shown all that has come.
    length_ms: f64,
    /// The earliest time that must not wait for a frame.
    next_ms: Option<f64>,
}

impl Player {
    pub(super) fn tick_now(self) {
        self.tick(TickCause::Event);
    }

    fn tick(self, cause: TickCause) {
        let clock_ms = self.clock_ms();
        let phase = self.phase.get_untracked();
        let streams = self.streams.read_untracked();
        let mut state = self.state.write_value();
        let is_frame = cause == TickCause::AnimationFrame;
        let is_playing = phase == Phase::Playing;

        let progress = advance(&mut state, &streams, clock_ms);
        if is_frame {
            lay_out(&mut state, phase, clock_ms);
        }

        let has_ended = is_playing && progress.is_over && progress.has_caught_up;
        if has_ended {
            state.clock = Clock::standing_at(progress.length_ms);
            self.phase.set(Phase::Ended);
        }
        // During a run, the playhead moves only once in each frame.
        if is_frame || !is_playing || has_ended {
            let at_ms = if is_playing && progress.is_over {
                progress.length_ms
            } else {
                clock_ms
            };
            self.at_ms.set(at_ms);
            if self.length_ms.get_untracked() != progress.length_ms {
                self.length_ms.set(progress.length_ms);
            }
        }

        if is_playing || !progress.has_caught_up || !is_frame {
            state
                .scheduler
                .next_frame(move || self.tick(TickCause::AnimationFrame));
        }
        if is_playing && let Some(next_ms) = progress.next_ms {
            let delay_ms = state.clock.ms_until(next_ms, now());
            state.scheduler.after(delay_ms, move || self.tick_now());
        } else {
            state.scheduler.cancel_timer();
        }
    }
}

/// Brings all playbacks to a time.
fn advance(state: &mut PlayerState, streams: &Streams, clock_ms: f64) -> Progress {
    // All are fed first, so that one pane's rendering does not make the next one's stamp late.
    for playback in state.playbacks() {
        playback.feed(streams.script(playback.stream), clock_ms);
    }
    let mut progress = Progress {
        has_caught_up: true,
        is_over: true,
        length_ms: 0.0,
        next_ms: None,
    };
    for playback in state.playbacks() {
        let script = streams.script(playback.stream);
        progress.has_caught_up &= playback.show(script, clock_ms).unwrap_throw();
        progress.is_over &= playback.is_over(script, clock_ms);
        progress.length_ms = progress.length_ms.max(playback.last_ms(script));
        if let Some(next_ms) = playback.next_ms(script, clock_ms)
            && progress
                .next_ms
                .is_none_or(|earliest_ms| next_ms < earliest_ms)
        {
            progress.next_ms = Some(next_ms);
        }
    }
    progress
}

/// Does the work that needs layout.
fn lay_out(state: &mut PlayerState, phase: Phase, clock_ms: f64) {
    if !state.is_real_time {
        for playback in state.playbacks() {
            playback.hold_animations(clock_ms);
        }
    }
    let scroll = match phase {
        Phase::Paused => Scroll::AnyDistance,
        _ => Scroll::SmallStepsOnly,
    };
    for stage in &mut state.stages {
        stage.follow_text(scroll);
    }
}
