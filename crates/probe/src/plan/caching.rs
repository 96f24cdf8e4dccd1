//! The experiments on the prompt cache.

use clap::ValueEnum;
use firstink_core::Field;

use super::script::Script;
use super::settings::{Variant, name};
use crate::conversation::{ORDERS, salt};

/// Two small cold calls: a session without history, and one with some, but no larger than needed.
pub fn calibration(script: &mut Script, largest: u32) {
    let calls =
        [0, largest.clamp(600, 2_500)].map(|size| script.ask("warmup", script.session(size)));
    script.in_turn(calls.map(|mut call| {
        call.labels.remove(Field::TargetTokens);
        call
    }));
}

pub fn cold_warm(script: &mut Script) {
    let settings = script.settings;
    for &size in &settings.sizes {
        let (session, mut step) = (script.session(size), 0);
        // Mixed, so that a slow minute at the provider favours neither.
        let mut are_warm = [
            vec![false; settings.cold_n as usize],
            vec![true; settings.warm_n as usize],
        ]
        .concat();
        script.dice.shuffle(&mut are_warm);
        script.in_turn((settings.warm_n > 0).then(|| script.ask("prime", session.clone())));
        for is_warm in are_warm {
            step += u32::from(is_warm);
            let warm = || {
                script
                    .ask("warm", session.with(0..step))
                    .count(Field::Step, step)
            };
            script.in_turn([if is_warm {
                warm()
            } else {
                script.ask("cold", script.session(size))
            }]);
        }
    }
}

pub fn cache_break(script: &mut Script) {
    let (settings, size) = (script.settings, script.settings.break_size());
    let variants = if settings.break_variants.is_empty() {
        Variant::value_variants()
    } else {
        &settings.break_variants
    };
    for &variant in variants {
        // An order of the tools that came a second time would be in the cache, so then a new session begins.
        let longest = if variant == Variant::ReorderedUnique {
            ORDERS - 1
        } else {
            settings.cache_break_n
        };
        for before in (0..settings.cache_break_n).step_by(longest as usize) {
            let (session, key) = (script.session(size), salt());
            for step in 0..=longest.min(settings.cache_break_n - before) {
                let mut prompt = session.with(0..step);
                match variant {
                    Variant::Stable => {}
                    Variant::Timestamp => prompt.tells_time = true,
                    Variant::ReorderedUnique => prompt.tool_order = step,
                    Variant::StableKey => prompt.cache_key = Some(key.clone()),
                    Variant::ChangingKey => prompt.cache_key = Some(salt()),
                }
                let call = script.ask(if step == 0 { "prime" } else { "warm" }, prompt);
                script.in_turn([call
                    .label(Field::Variant, &name(variant))
                    .count(Field::Step, step)]);
            }
        }
    }
}

pub fn parallel(script: &mut Script) {
    let (session, width) = (
        script.session(script.settings.break_size()),
        script.settings.parallel_width,
    );
    script.in_turn([script.ask("prime", session.clone())]);
    for round in 0..script.settings.parallel_rounds {
        let branches = (round * width..(round + 1) * width)
            .map(|step| script.ask("warm", session.with(step..step + 1)));
        script.at_once(width, branches.collect::<Vec<_>>());
    }
}
