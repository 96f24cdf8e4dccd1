//! What is set for one pane.

use serde::{Deserialize, Serialize};

use crate::numeric_setting;
use crate::numeric_setting::NumericSetting;

/// How text that has arrived is put on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reveal {
    Raw,
    Words,
    Smoothed,
}

impl Reveal {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Raw, "As it arrives"),
        (Self::Words, "By word"),
        (Self::Smoothed, "Smoothed"),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Words => "words",
            Self::Smoothed => "smoothed",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pane {
    pub strategy: String,
    pub reveal: Reveal,
    /// Smoothing spreads each chunk over this long.
    pub smooth_ms: u32,
    /// The time from the click until a placeholder shows.
    pub delay_ms: u32,
    /// The pane's prompt is cached.
    pub is_warm: bool,
    /// How far the plain skeleton lies below the text.
    pub offset_px: u32,
    /// The structure that the outline promises.
    pub promise: String,
    /// The thinking panel shows a summary in the place of the raw reasoning.
    pub is_summary: bool,
    /// The thinking panel is open, as on a conversation's first turn.
    pub is_first_turn: bool,
    /// When the fast answer begins.
    pub quick_ms: u32,
}

impl Pane {
    pub const DELAY: NumericSetting<Self> = numeric_setting!(delay_ms, "Placeholder shows after", "ms", 0..=10_000, slider 2000, step 50);
    pub const SMOOTH: NumericSetting<Self> =
        numeric_setting!(smooth_ms, "Smooth over", "ms", 50..=5000, slider 1500, step 50);
    pub const OFFSET: NumericSetting<Self> =
        numeric_setting!(offset_px, "Skeleton is off by", "px", 0..=200, slider 80, step 1);
    pub const QUICK: NumericSetting<Self> =
        numeric_setting!(quick_ms, "Fast answer starts at", "ms", 0..=10_000, slider 2000, step 50);

    pub const MAX_PROMISE_CHARS: usize = 200;

    pub fn with(strategy: &str) -> Self {
        Self {
            strategy: strategy.into(),
            reveal: Reveal::Raw,
            smooth_ms: 400,
            delay_ms: 0,
            is_warm: false,
            offset_px: 20,
            promise: "text, list 3, text".into(),
            is_summary: false,
            is_first_turn: true,
            quick_ms: 400,
        }
    }

    /// Whether the answer is kept back until it is whole.
    pub fn holds_answer(&self) -> bool {
        self.strategy == "background"
    }

    pub fn effective_reveal(&self) -> Reveal {
        if self.holds_answer() {
            Reveal::Raw
        } else {
            self.reveal
        }
    }

    /// The settings for the slow answer under a fast one. Only the strategy `quick` has such an answer.
    pub fn deeper(&self) -> Option<Self> {
        if self.strategy != "quick" {
            return None;
        }
        Some(Self {
            strategy: "spinner".into(),
            ..self.clone()
        })
    }

    /// The `variant` label that tells this design from others in production.
    pub fn variant(&self) -> String {
        let mut variant = self.strategy.clone();
        if self.strategy == "thinking" && self.is_summary {
            variant += "-summary";
        }
        if self.effective_reveal() != Reveal::Raw {
            variant += &format!("-{}", self.reveal.name());
        }
        if self.strategy != "blank" && self.delay_ms > 0 {
            variant += &format!("-after{}", self.delay_ms);
        }
        variant
    }
}
