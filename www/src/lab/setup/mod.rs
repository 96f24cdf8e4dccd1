//! All that a designer sets. A link holds the whole set-up, so these names and their meanings are a stored
//! format: a new field needs a default that plays as before, and no field may be removed.

mod look;
mod pane;
mod replay;
mod scenario;
mod texts;

pub use look::{Colours, Look};
pub use pane::{Pane, Reveal};
pub use replay::Replay;
use scenario::Preset;
pub use scenario::{PRESETS, PromptCache, Scenario};
use serde::{Deserialize, Serialize};
pub use texts::{MAX_TEXT_CHARS, SAMPLES, TextSetting, Texts};

use crate::numeric_setting;
use crate::numeric_setting::NumericSetting;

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
    /// The reading pace that the timeline assumes.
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
    pub const PACE: NumericSetting<Self> = numeric_setting!(words_per_minute, "Reading pace", "words/min", 60..=1500, slider 900, step 10);

    /// Whether both set-ups play the same stream with the same words.
    pub fn has_same_stream(&self, other: &Self) -> bool {
        self.source == other.source
            && self.scenario == other.scenario
            && self.replay == other.replay
            && self.texts == other.texts
    }

    /// Whether the simulated prompt is long enough for a pane to have it cached.
    pub fn has_prompt_cache(&self) -> bool {
        self.source == Source::Simulated && self.scenario.prompt_tokens > 0
    }

    /// If the preset has a long prompt, every second pane gets it cached, for comparison.
    pub fn apply_preset(&mut self, preset: &Preset) {
        self.source = Source::Simulated;
        self.scenario = preset.scenario();
        for (index, pane) in self.panes.iter_mut().enumerate() {
            pane.is_warm = self.scenario.prompt_tokens > 0 && index % 2 == 1;
        }
    }

    pub fn play_back(&mut self, replay: Replay) {
        self.source = Source::Replay;
        self.replay = Some(replay);
    }

    /// Adds a pane with a strategy that no other has.
    pub fn add_pane(&mut self) {
        if self.panes.len() >= MAX_PANES {
            return;
        }
        let is_unused = |name: &&str| self.panes.iter().all(|pane| pane.strategy != *name);
        let name = ["spinner", "flow", "thinking", "outline"]
            .into_iter()
            .find(is_unused);
        if let Some(name) = name {
            self.panes.push(Pane::with(name));
        }
    }

    /// An index past the end gives the last pane, because the controls of a pane that has just been
    /// removed read it once more.
    pub fn pane(&mut self, index: usize) -> &mut Pane {
        let last = self.panes.len() - 1;
        &mut self.panes[index.min(last)]
    }
}
