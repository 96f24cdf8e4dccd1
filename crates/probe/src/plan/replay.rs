//! The user's own conversations, turn by turn.

use firstink_core::Field;

use super::script::Script;
use crate::Log;
use crate::call::Work;
use crate::conversation::salt;

pub fn replay(script: &mut Script, logs: &[Log]) {
    for log in logs {
        let (api, salt) = (
            log.api().unwrap_or(script.target.endpoint.api()),
            script.settings.replay_salt.then(salt),
        );
        for (step, (_, body)) in (0..).zip(&log.requests) {
            let call = script.target.call(
                &script.experiment,
                Work::Replay {
                    body: body.clone(),
                    api,
                    salt: salt.clone(),
                },
            );
            let call = call
                .label(Field::Phase, if step == 0 { "cold" } else { "warm" })
                .label(Field::Variant, &log.name);
            script.in_turn([call.count(Field::Step, step)]);
        }
    }
}
