//! The user's own conversations, turn by turn.

use firstink_core::Field;

use super::script::Script;
use crate::call::Work;
use crate::conversation::salt;
use crate::log::Log;

pub fn replay(script: &mut Script, logs: &[Log]) {
    for log in logs {
        let api = log.api().unwrap_or(script.target.endpoint.api());
        let salt = script.settings.replay_salt.then(salt);
        for (step, request) in log.requests.iter().enumerate() {
            let work = Work::Replay {
                body: request.body.clone(),
                api,
                salt: salt.clone(),
            };
            let phase = if step == 0 { "cold" } else { "warm" };
            let call = script
                .call(phase, work)
                .with_label(Field::Variant, &log.name)
                .with_count(Field::Step, step as u32);
            script.add(call);
        }
    }
}
