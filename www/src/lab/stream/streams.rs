//! The streams that a set-up plays, and which pane plays which.

use super::script::Script;
use super::{replay, simulate};
use crate::lab::setup::{Pane, PromptCache, Scenario, Setup, Source};

/// The pace of the fast model behind "fast answer".
const QUICK_TOKENS_PER_S: u32 = 90;

/// A stream, with the name of its lane on the timeline.
#[derive(Clone, PartialEq)]
pub struct NamedStream {
    pub name: &'static str,
    pub script: Script,
}

/// All streams that the panes play. Most panes share one.
#[derive(Clone, PartialEq)]
pub struct Streams {
    pub all: Vec<NamedStream>,
    /// For each pane, the index of the stream that it starts with.
    pub index_by_pane: Vec<usize>,
}

impl Streams {
    /// The index of the shared stream.
    pub const SHARED: usize = 0;

    pub fn of(setup: &Setup) -> Self {
        let mut streams = Self {
            all: vec![shared_stream(setup)],
            index_by_pane: Vec::new(),
        };
        for pane in &setup.panes {
            let index = match own_stream(setup, pane) {
                Some(stream) => streams.find_or_add(stream),
                None => Self::SHARED,
            };
            streams.index_by_pane.push(index);
        }
        streams
    }

    fn find_or_add(&mut self, stream: NamedStream) -> usize {
        if let Some(index) = self.all.iter().position(|known| *known == stream) {
            return index;
        }
        self.all.push(stream);
        self.all.len() - 1
    }

    pub fn script(&self, index: usize) -> &Script {
        &self.all[index].script
    }

    /// The stream that a pane starts with.
    pub fn first_of(&self, pane: usize) -> &Script {
        self.script(self.index_by_pane[pane])
    }

    pub fn shared(&self) -> &Script {
        self.script(Self::SHARED)
    }

    pub fn shared_mut(&mut self) -> &mut Script {
        &mut self.all[Self::SHARED].script
    }
}

fn shared_stream(setup: &Setup) -> NamedStream {
    let name = if setup.has_prompt_cache() {
        "Cold"
    } else {
        "You"
    };
    let script = match (setup.source, &setup.replay) {
        // A live stream starts empty.
        (Source::Live, _) => Script::default(),
        (Source::Replay, Some(recorded)) => replay::script(recorded, &setup.texts),
        _ => simulated(setup, PromptCache::Cold),
    };
    NamedStream { name, script }
}

/// Returns `None` for a pane that starts with the shared stream.
fn own_stream(setup: &Setup, pane: &Pane) -> Option<NamedStream> {
    if pane.strategy == "quick" {
        let scenario = Scenario {
            ttft_ms: pane.quick_ms,
            tokens_per_s: QUICK_TOKENS_PER_S,
            ..Scenario::default()
        };
        let script = simulate::script(&scenario, "", &setup.texts.quick_answer, PromptCache::Cold);
        return Some(NamedStream {
            name: "Fast",
            script,
        });
    }
    if pane.is_warm && setup.has_prompt_cache() {
        let script = simulated(setup, PromptCache::Warm);
        return Some(NamedStream {
            name: "Warm",
            script,
        });
    }
    None
}

fn simulated(setup: &Setup, cache: PromptCache) -> Script {
    let texts = &setup.texts;
    simulate::script(&setup.scenario, &texts.reasoning, &texts.answer, cache)
}
