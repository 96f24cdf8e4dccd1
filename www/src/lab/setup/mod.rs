//! All that a designer sets. A link holds it whole, so these names and their meanings are a stored
//! format: a later field needs a default that plays as before, and none may go.

pub mod link;
mod look;
mod pane;
mod scenario;
mod texts;

pub use look::{Colours, Look};
pub use pane::{Pane, Reveal};
use scenario::Preset;
pub use scenario::{PRESETS, Scenario};
use serde::{Deserialize, Serialize};
pub use texts::{MAX_TEXT_CHARS, SAMPLES, Texts};

use super::stream::Replay;
use crate::knob;
use crate::knob::Knob;

pub const MAX_PANES: usize = 4;

/// Where the stream comes from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Simulated,
    Replay,
    Live,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub source: Source,
    pub scenario: Scenario,
    pub replay: Option<Replay>,
    pub panes: Vec<Pane>,
    pub texts: Texts,
    pub look: Look,
    /// Of the timeline's reader.
    pub words_per_minute: u32,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            source: Source::Simulated,
            scenario: PRESETS[0].scenario(),
            replay: None,
            panes: ["spinner", "flow", "thinking"].map(Pane::with).into(),
            texts: Texts::default(),
            look: Look::default(),
            words_per_minute: 250,
        }
    }
}

impl Setup {
    pub const PACE: Knob<Self> =
        knob!(words_per_minute, "Reading pace", "words/min", 60..=1500, slider 900, step 10);

    /// Names the first thing that no control could have set.
    pub fn check(&self) -> Result<(), String> {
        if !(1..=MAX_PANES).contains(&self.panes.len()) {
            return Err(format!(
                "it has {} panes; there can be 1 to {MAX_PANES}",
                self.panes.len()
            ));
        }
        if self.source == Source::Replay && self.replay.is_none() {
            return Err("it replays a record, and holds none".into());
        }
        self.panes.iter().try_for_each(Pane::check)?;
        Scenario::GROUPS
            .iter()
            .flat_map(|(_, knobs)| *knobs)
            .try_for_each(|knob| knob.check(&self.scenario))?;
        Self::PACE
            .check(self)
            .and(self.look.check())
            .and(self.texts.check())
    }

    /// Whether both play the same stream with the same words.
    pub fn streams_as(&self, other: &Self) -> bool {
        (self.source, &self.scenario, &self.replay, &self.texts)
            == (other.source, &other.scenario, &other.replay, &other.texts)
    }

    /// Whether the simulated prompt is long enough for a pane to have it cached.
    pub fn has_prompt_cache(&self) -> bool {
        self.source == Source::Simulated && self.scenario.prompt_tokens > 0
    }

    pub fn choose(&mut self, preset: &Preset) {
        (self.source, self.scenario) = (Source::Simulated, preset.scenario());
        for (index, pane) in self.panes.iter_mut().enumerate() {
            pane.is_warm = self.scenario.prompt_tokens > 0 && index % 2 == 1;
        }
    }

    pub fn play_back(&mut self, replay: Replay) {
        (self.source, self.replay) = (Source::Replay, Some(replay));
    }

    /// Adds a pane with a strategy that no other has.
    pub fn add_pane(&mut self) {
        let is_unused = |name: &&str| self.panes.iter().all(|pane| pane.strategy != *name);
        let name = ["spinner", "flow", "thinking", "outline"]
            .into_iter()
            .find(is_unused);
        self.panes.extend(
            name.filter(|_| self.panes.len() < MAX_PANES)
                .map(Pane::with),
        );
    }

    /// A pane that has just been removed is asked for once more, and gets the last one.
    pub fn pane(&mut self, index: usize) -> &mut Pane {
        let last = self.panes.len() - 1;
        &mut self.panes[index.min(last)]
    }
}
