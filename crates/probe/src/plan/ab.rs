//! The experiment `ab`, whose arms differ in one thing.

use firstink_core::Field;

use super::script::Script;
use crate::call::Call;
use crate::patch::Arm;

/// Every round has each arm once, in a random order. Each arm has a prefix of its own, so that no arm
/// warms the cache for another.
pub fn ab(script: &mut Script) {
    let settings = script.settings;
    let size = settings.break_size();
    let mut sessions = Vec::new();
    for arm in &script.patches.arms {
        let session = script.new_session(size);
        if settings.ab_cold {
            for call in script.warm_up_calls() {
                script.add(in_arm(call, arm));
            }
        } else {
            script.add(in_arm(script.ask("prime", session.clone()), arm));
        }
        sessions.push((arm, session));
    }
    for round in 0..settings.ab_n {
        script.rng.shuffle(&mut sessions);
        for (arm, session) in &sessions {
            let call = if settings.ab_cold {
                script.ask("cold", script.new_session(size))
            } else {
                script.ask("warm", session.with_steps(round..round + 1))
            };
            script.add(in_arm(call, arm));
        }
    }
}

fn in_arm(mut call: Call, arm: &Arm) -> Call {
    call.arm = Some(arm.patch.clone());
    call.with_label(Field::Variant, &arm.name)
}
