//! What is set for one pane.

use serde::{Deserialize, Serialize};

use crate::knob;
use crate::knob::Knob;
use crate::lab::strategies::{STRATEGIES, Strategy};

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
        ["raw", "words", "smoothed"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pane {
    pub strategy: String,
    pub reveal: Reveal,
    /// Smoothing spreads each chunk over this long.
    pub smooth_ms: u32,
    /// From the click until a placeholder shows.
    pub delay_ms: u32,
    /// The pane's prompt is cached.
    pub is_warm: bool,
    /// How far the plain skeleton lies below the text.
    pub offset_px: u32,
    /// The structure that the outline promises.
    pub promise: String,
    pub is_summary: bool,
    pub is_first_turn: bool,
    /// When the fast answer begins.
    pub quick_ms: u32,
}

impl Pane {
    pub const DELAY: Knob<Self> =
        knob!(delay_ms, "Placeholder shows after", "ms", 0..=10_000, slider 2000, step 50);
    pub const SMOOTH: Knob<Self> =
        knob!(smooth_ms, "Smooth over", "ms", 50..=5000, slider 1500, step 50);
    pub const OFFSET: Knob<Self> =
        knob!(offset_px, "Skeleton is off by", "px", 0..=200, slider 80, step 1);
    pub const QUICK: Knob<Self> =
        knob!(quick_ms, "Fast answer starts at", "ms", 0..=10_000, slider 2000, step 50);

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

    pub fn strategy(&self) -> &'static Strategy {
        STRATEGIES
            .iter()
            .find(|strategy| strategy.name == self.strategy)
            .unwrap_or(&STRATEGIES[0])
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

    /// How the slow answer under a fast one is shown. `None` for the other strategies.
    pub fn deeper(&self) -> Option<Self> {
        (self.strategy == "quick").then(|| Self {
            strategy: "spinner".into(),
            ..self.clone()
        })
    }

    /// The `variant` label that tells this design from others in production.
    pub fn variant(&self) -> String {
        let strategy = self.strategy();
        let parts = [
            Some(strategy.name.to_owned()),
            (strategy.name == "thinking" && self.is_summary).then(|| "summary".into()),
            (self.reveal != Reveal::Raw && !self.holds_answer()).then(|| self.reveal.name().into()),
            (strategy.name != "blank" && self.delay_ms > 0)
                .then(|| format!("after{}", self.delay_ms)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("-")
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if self.strategy().name != self.strategy {
            return Err("it names a strategy that this version lacks".into());
        }
        if self.promise.chars().count() > Self::MAX_PROMISE_CHARS {
            return Err(format!(
                "an outline is longer than {} characters",
                Self::MAX_PROMISE_CHARS
            ));
        }
        [Self::DELAY, Self::SMOOTH, Self::OFFSET, Self::QUICK]
            .iter()
            .try_for_each(|knob| knob.check(self))
    }
}
