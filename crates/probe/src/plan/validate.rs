//! Refuses settings that do not fit together.

use std::rc::Rc;

use super::settings::{Experiment, Settings, value_name};
use crate::endpoint::Endpoint;
use crate::error::ProbeError;
use crate::log::Log;

const MAX_CALLS: u64 = 1_000_000;

pub fn check_settings(settings: &Settings, logs: &[Log]) -> Result<(), ProbeError> {
    let experiments = settings.chosen_experiments();
    let has_replay = experiments.contains(&Experiment::Replay);
    let has_logs = !logs.is_empty();
    if has_replay != has_logs {
        return Err("the experiment replay and --log FILE go together".into());
    }

    let logs_name_all_models =
        experiments == [Experiment::Replay] && logs.iter().all(Log::names_its_model);
    if settings.models.is_empty() && !logs_name_all_models {
        return Err("name a model with --models; `firstink probe models` lists them".into());
    }

    let streams: u64 = settings.concurrency.iter().copied().map(u64::from).sum();
    let concurrency_calls = streams * u64::from(settings.concurrency_rounds);
    let parallel_calls = u64::from(settings.parallel_width) * u64::from(settings.parallel_rounds);
    if concurrency_calls > MAX_CALLS || parallel_calls > MAX_CALLS {
        return Err(format!("an experiment may have at most {MAX_CALLS} calls").into());
    }
    Ok(())
}

/// A log is replayed only to the API that it was written for.
pub fn check_log_apis(logs: &[Log], endpoints: &[Rc<Endpoint>]) -> Result<(), ProbeError> {
    for log in logs {
        let Some(log_api) = log.api() else {
            continue;
        };
        for endpoint in endpoints {
            if let Some(endpoint_api) = endpoint.named_api
                && endpoint_api != log_api
            {
                let message = format!(
                    "{} holds {} requests, which are not rewritten for {}",
                    log.name,
                    value_name(log_api),
                    value_name(endpoint_api)
                );
                return Err(message.into());
            }
        }
    }
    Ok(())
}
