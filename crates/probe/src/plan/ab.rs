//! Arms that differ in one thing.

use firstink_core::Field;

use super::script::Script;
use crate::call::Call;

/// Every round has each arm once, in a random order. Each arm has a prefix of its own, so none warms another's.
pub fn ab(script: &mut Script) {
    let (settings, size) = (script.settings, script.settings.break_size());
    let mut arms: Vec<_> = script
        .tweaks
        .arms
        .iter()
        .map(|arm| (arm, script.session(size)))
        .collect();
    let in_arm = |call: Call, (name, tweak): &(String, _)| Call {
        arm: Some(std::rc::Rc::clone(tweak)),
        ..call.label(Field::Variant, name)
    };
    for (arm, session) in &arms {
        let first = if settings.ab_cold {
            script.warm_ups()
        } else {
            vec![script.ask("prime", session.clone())]
        };
        script.in_turn(first.into_iter().map(|call| in_arm(call, arm)));
    }
    for round in 0..settings.ab_n {
        script.dice.shuffle(&mut arms);
        for (arm, session) in &arms {
            let (phase, prompt) = if settings.ab_cold {
                ("cold", script.session(size))
            } else {
                ("warm", session.with(round..round + 1))
            };
            script.in_turn([in_arm(script.ask(phase, prompt), arm)]);
        }
    }
}
