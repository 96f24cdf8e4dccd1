//! What arrives, and when.

mod replay;
mod script;
mod simulate;
mod tokens;

pub use replay::Replay;
pub use script::{Chunk, End, Finish, Script};
pub use tokens::{ends_word, is_unspaced};

use super::setup::{Pane, Scenario, Setup, Source};

/// The pace of the fast model behind "fast answer".
const QUICK_TOKENS_PER_S: u32 = 90;

/// All that the panes play, each stream with its name. The first is the shared one.
#[derive(Clone, PartialEq)]
pub struct Streams {
    pub lanes: Vec<(&'static str, Script)>,
    /// For each pane, the lane that it starts with.
    pub of_pane: Vec<usize>,
}

impl Streams {
    /// A live stream starts empty.
    pub fn of(setup: &Setup) -> Self {
        let shared = match (setup.source, &setup.replay) {
            (Source::Live, _) => Script::default(),
            (Source::Replay, Some(replay)) => replay.script(&setup.texts),
            _ => simulate::script(
                &setup.scenario,
                &setup.texts.reasoning,
                &setup.texts.answer,
                false,
            ),
        };
        let mut lanes = vec![(
            if setup.has_prompt_cache() {
                "Cold"
            } else {
                "You"
            },
            shared,
        )];
        let mut lane_of = |own| {
            lanes
                .iter()
                .position(|lane| *lane == own)
                .unwrap_or_else(|| {
                    lanes.push(own);
                    lanes.len() - 1
                })
        };
        let of_pane = setup
            .panes
            .iter()
            .map(|pane| own(setup, pane).map_or(0, &mut lane_of))
            .collect();
        Self { lanes, of_pane }
    }

    /// The stream that a pane starts with.
    pub fn first_of(&self, pane: usize) -> &Script {
        &self.lanes[self.of_pane[pane]].1
    }

    pub fn shared(&self) -> &Script {
        &self.lanes[0].1
    }
}

/// The name and the stream of a pane that does not start with the shared one.
fn own(setup: &Setup, pane: &Pane) -> Option<(&'static str, Script)> {
    if pane.strategy == "quick" {
        let scenario = Scenario {
            ttft_ms: pane.quick_ms,
            tokens_per_s: QUICK_TOKENS_PER_S,
            ..Scenario::default()
        };
        return Some((
            "Fast",
            simulate::script(&scenario, "", &setup.texts.quick_answer, false),
        ));
    }
    let warm = || {
        (
            "Warm",
            simulate::script(
                &setup.scenario,
                &setup.texts.reasoning,
                &setup.texts.answer,
                true,
            ),
        )
    };
    (pane.is_warm && setup.has_prompt_cache()).then(warm)
}
