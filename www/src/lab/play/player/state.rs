//! The part of the player that is not reactive.

use wasm_bindgen::UnwrapThrowExt;

use crate::lab::play::clock::Clock;
use crate::lab::play::live::LiveRequest;
use crate::lab::play::playback::Playback;
use crate::lab::play::stage_view::StageView;
use crate::lab::setup::MAX_PANES;
use crate::timers::Scheduler;

pub struct PlayerState {
    pub stages: [StageView; MAX_PANES],
    pub clock: Clock,
    /// The run has kept to real time since its click.
    pub is_real_time: bool,
    pub live: Option<LiveRequest>,
    pub scheduler: Scheduler,
}

impl PlayerState {
    pub fn new() -> Self {
        Self {
            stages: std::array::from_fn(|_| StageView::new().unwrap_throw()),
            clock: Clock::standing_at(0.0),
            is_real_time: false,
            live: None,
            scheduler: Scheduler::default(),
        }
    }

    pub fn playbacks(&mut self) -> impl Iterator<Item = &mut Playback> {
        self.stages
            .iter_mut()
            .flat_map(|stage| &mut stage.playbacks)
    }
}
