//! The experiments that keep the cache out of it: the floor, load, prefill and decoding.

use firstink_core::Field;

use super::script::Script;
use crate::call::Work;
use crate::conversation::{LONG_QUESTION, TINY_QUESTION};

pub fn baseline(script: &mut Script) {
    for _ in 0..script.settings.baseline_n {
        let list = script
            .target
            .call(&script.experiment, Work::ListModels)
            .label(Field::Phase, "models");
        script.in_turn([list, script.ask("tiny", script.lone(TINY_QUESTION))]);
    }
}

/// On each rung, a stream that ends is followed at once by the next.
pub fn concurrency(script: &mut Script) {
    let settings = script.settings;
    script.in_turn(script.warm_ups());
    for &width in &settings.concurrency {
        let calls = (0..width * settings.concurrency_rounds)
            .map(|_| script.ask("cold", script.lone(LONG_QUESTION)));
        script.at_once(width, calls.collect::<Vec<_>>());
    }
}

pub fn length(script: &mut Script) {
    script.in_turn(script.warm_ups());
    for _ in 0..script.settings.length_n {
        let mut calls: Vec<_> = script
            .settings
            .sizes
            .iter()
            .map(|&size| script.ask("cold", script.session(size)))
            .collect();
        script.dice.shuffle(&mut calls);
        script.in_turn(calls);
    }
}

pub fn decode(script: &mut Script) {
    script.in_turn(script.warm_ups());
    for _ in 0..script.settings.decode_n {
        script.in_turn([script.ask("cold", script.lone(LONG_QUESTION))]);
    }
}
