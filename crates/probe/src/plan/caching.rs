//! The experiments on the prompt cache.

use clap::ValueEnum;
use firstink_core::Field;

use super::script::Script;
use super::settings::{Variant, value_name};
use crate::conversation::{TOOL_ORDERS, salt};

#[derive(Clone, Copy)]
enum Phase {
    Cold,
    Warm,
}

/// Plans two small cold calls: a session without history, and a session with no more history than is needed.
pub fn calibration(script: &mut Script, largest_size: u32) {
    for size in [0, largest_size.clamp(600, 2_500)] {
        let mut call = script.ask("warmup", script.new_session(size));
        call.labels.remove(Field::TargetTokens);
        script.add(call);
    }
}

pub fn cold_warm(script: &mut Script) {
    let settings = script.settings;
    for &size in &settings.sizes {
        let session = script.new_session(size);
        if settings.warm_n > 0 {
            script.add(script.ask("prime", session.clone()));
        }

        // The calls are shuffled, so that a slow minute at the provider favours neither phase.
        let mut phases = vec![Phase::Cold; settings.cold_n as usize];
        phases.extend(vec![Phase::Warm; settings.warm_n as usize]);
        script.rng.shuffle(&mut phases);

        let mut step = 0;
        for phase in phases {
            match phase {
                Phase::Cold => script.add(script.ask("cold", script.new_session(size))),
                Phase::Warm => {
                    step += 1;
                    let call = script.ask("warm", session.with_steps(0..step));
                    script.add(call.with_count(Field::Step, step));
                }
            }
        }
    }
}

pub fn cache_break(script: &mut Script) {
    let settings = script.settings;
    let variants = if settings.break_variants.is_empty() {
        Variant::value_variants()
    } else {
        &settings.break_variants
    };
    for &variant in variants {
        let max_steps = match variant {
            // A repeated order of the tools would be in the cache, so a new session begins when the orders run out.
            Variant::ReorderedUnique => TOOL_ORDERS - 1,
            _ => settings.cache_break_n,
        };
        let mut remaining = settings.cache_break_n;
        while remaining > 0 {
            let steps = remaining.min(max_steps);
            growing_session(script, variant, steps);
            remaining -= steps;
        }
    }
}

/// Plans one call that primes the cache, and then `steps` calls that each add a step to the session.
fn growing_session(script: &mut Script, variant: Variant, steps: u32) {
    let session = script.new_session(script.settings.break_size());
    let stable_key = salt();
    for step in 0..=steps {
        let mut prompt = session.with_steps(0..step);
        match variant {
            Variant::Stable => {}
            Variant::Timestamp => prompt.has_timestamp = true,
            Variant::ReorderedUnique => prompt.tool_order = step,
            Variant::StableKey => prompt.cache_key = Some(stable_key.clone()),
            Variant::ChangingKey => prompt.cache_key = Some(salt()),
        }
        let phase = if step == 0 { "prime" } else { "warm" };
        let call = script
            .ask(phase, prompt)
            .with_label(Field::Variant, &value_name(variant))
            .with_count(Field::Step, step);
        script.add(call);
    }
}

pub fn parallel(script: &mut Script) {
    let settings = script.settings;
    let width = settings.parallel_width;
    let session = script.new_session(settings.break_size());
    script.add(script.ask("prime", session.clone()));
    for round in 0..settings.parallel_rounds {
        let steps = round * width..(round + 1) * width;
        let branches = steps
            .map(|step| script.ask("warm", session.with_steps(step..step + 1)))
            .collect();
        script.add_concurrent(width, branches);
    }
}
