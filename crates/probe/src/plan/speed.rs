//! The experiments that avoid the cache. They measure the shortest wait, load, prefill and decoding.

use super::script::Script;
use crate::call::Work;
use crate::conversation::{LONG_QUESTION, TINY_QUESTION};

pub fn baseline(script: &mut Script) {
    for _ in 0..script.settings.baseline_n {
        script.add(script.call("models", Work::ListModels));
        script.add(script.ask("tiny", script.new_question(TINY_QUESTION)));
    }
}

/// On each rung, a stream that ends is followed at once by the next.
pub fn concurrency(script: &mut Script) {
    let settings = script.settings;
    script.add_sequential(script.warm_up_calls());
    for &concurrency in &settings.concurrency {
        let calls = (0..concurrency * settings.concurrency_rounds)
            .map(|_| script.ask("cold", script.new_question(LONG_QUESTION)))
            .collect();
        script.add_concurrent(concurrency, calls);
    }
}

pub fn length(script: &mut Script) {
    let settings = script.settings;
    script.add_sequential(script.warm_up_calls());
    for _ in 0..settings.length_n {
        let mut calls: Vec<_> = settings
            .sizes
            .iter()
            .map(|&size| script.ask("cold", script.new_session(size)))
            .collect();
        script.rng.shuffle(&mut calls);
        script.add_sequential(calls);
    }
}

pub fn decode(script: &mut Script) {
    script.add_sequential(script.warm_up_calls());
    for _ in 0..script.settings.decode_n {
        script.add(script.ask("cold", script.new_question(LONG_QUESTION)));
    }
}
