//! What a vote compares, and whether that is fair.

use crate::lab::setup::{Look, Pane, Reveal, Setup, Source, Texts};
use crate::lab::strategies::markup;
use crate::lab::stream::{Finish, Streams};

/// The set-up with only the two panes that are compared.
pub fn pair_of(setup: &Setup) -> Setup {
    let mut pair = setup.clone();
    pair.panes.truncate(2);
    pair
}

/// Why there can be no vote on a set-up.
pub fn objection(setup: &Setup) -> Option<&'static str> {
    match &setup.panes[..] {
        [_] => Some("A vote compares panes A and B, and there is only one."),
        [a, b, ..] if setup.has_prompt_cache() && a.is_warm != b.is_warm => Some(
            "One pane has a warm prompt and the other a cold one, so a vote would compare two streams and not two designs.",
        ),
        _ => None,
    }
}

/// Whether the stream is set to end in an error.
pub fn is_meant_to_fail(setup: &Setup) -> bool {
    Streams::of(setup).shared().finish() == Some(Finish::Failed)
}

/// A name for what is compared, and on what: the FNV-1a hash of all that a voter can see.
pub fn test_name(setup: &Setup) -> String {
    let json = serde_json::to_vec(&in_use(pair_of(setup))).unwrap_or_default();
    let hash = json.iter().fold(0x811c_9dc5_u32, |hash, &byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("t{hash:08x}")
}

/// Puts each setting that has no effect back to its default.
fn in_use(mut setup: Setup) -> Setup {
    setup.words_per_minute = 0;
    if setup.source != Source::Replay {
        setup.replay = None;
    }
    if setup.source != Source::Simulated {
        setup.scenario = Setup::default().scenario;
    }
    if !setup.look.has_own_colours {
        setup.look.colours = Look::default().colours;
    }
    let has_prompt_cache = setup.has_prompt_cache();
    for pane in &mut setup.panes {
        *pane = pane_in_use(pane);
        pane.is_warm &= has_prompt_cache;
    }
    setup.texts = texts_in_use(&setup);
    setup
}

fn pane_in_use(pane: &Pane) -> Pane {
    let mut used = Pane {
        reveal: pane.effective_reveal(),
        is_warm: pane.is_warm,
        ..Pane::with(&pane.strategy)
    };
    if used.reveal == Reveal::Smoothed {
        used.smooth_ms = pane.smooth_ms;
    }
    if pane.strategy != "blank" {
        used.delay_ms = pane.delay_ms;
    }
    match pane.strategy.as_str() {
        "skeleton" => used.offset_px = pane.offset_px,
        "outline" => used.promise = pane.promise.clone(),
        "quick" => used.quick_ms = pane.quick_ms,
        "thinking" => {
            used.is_summary = pane.is_summary;
            used.is_first_turn = pane.is_first_turn;
        }
        _ => {}
    }
    used
}

fn texts_in_use(setup: &Setup) -> Texts {
    let markups = |texts: &Texts| -> Vec<_> {
        let panes = setup.panes.iter();
        panes.map(|pane| markup(pane, texts)).collect()
    };
    let mut usual = Texts::default();
    let mut used = setup.texts.clone();
    for (.., field) in Texts::COPY {
        let mut without = used.clone();
        *field(&mut without) = field(&mut usual).clone();
        if markups(&without) == markups(&used) {
            used = without;
        }
    }
    if setup.panes.iter().all(|pane| pane.strategy != "quick") {
        used.quick_answer = usual.quick_answer;
    }
    used
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lab::setup::Replay;

    #[test]
    fn only_what_a_voter_can_see_makes_another_test() {
        let usual = test_name(&Setup::default());
        let mut setup = Setup {
            replay: Replay::try_from(json!({"rhythm": [[1, 0, 1, 1, 0]]})).ok(),
            ..Setup::default()
        };
        setup.panes[0].offset_px = 77;
        setup.panes[2].strategy = "quick".into();
        setup.texts.ready = "Done".into();
        setup.look.colours.accent = "#aa3300".into();
        assert_eq!(test_name(&setup), usual);
        setup.texts.waiting = "One moment".into();
        assert_ne!(test_name(&setup), usual);
    }
}
