//! Puts the calls of all experiments, models and channels in order.

use std::rc::Rc;

use fastrand::Rng;

use super::script::Script;
use super::settings::{Experiment, Settings, value_name};
use super::{ab, caching, replay, speed};
use crate::call::{Batch, CALIBRATION};
use crate::endpoint::Endpoint;
use crate::error::ProbeError;
use crate::flag::split_name;
use crate::log::Log;
use crate::patch::Patches;
use crate::target::Target;

/// At most one model of each endpoint. These take turns within each experiment.
type Round = Vec<Rc<Target>>;

struct Schedule<'a> {
    settings: &'a Settings,
    patches: &'a Patches,
    rng: Rng,
    batches: Vec<Batch>,
}

pub fn batches(
    endpoints: &[Rc<Endpoint>],
    settings: &Settings,
    patches: &Patches,
    logs: &[Log],
) -> Result<Vec<Batch>, ProbeError> {
    let experiments = settings.chosen_experiments();
    let largest_size = experiments
        .iter()
        .filter_map(|&experiment| largest_session(experiment, settings))
        .max();
    let mut schedule = Schedule {
        settings,
        patches,
        rng: Rng::with_seed(settings.seed),
        batches: Vec::new(),
    };
    for round in rounds(endpoints, &settings.models)? {
        if let Some(size) = largest_size {
            schedule.add(&round, CALIBRATION, |script| {
                caching::calibration(script, size)
            });
        }
        for &experiment in &experiments {
            let name = value_name(experiment);
            schedule.add(&round, &name, |script| {
                write_calls(experiment, script, logs)
            });
        }
    }
    Ok(schedule.batches)
}

impl Schedule<'_> {
    /// Adds one experiment, whose calls `write` plans for each target of the round.
    fn add(&mut self, round: &Round, experiment: &str, write: impl Fn(&mut Script)) {
        let mut channels = Vec::new();
        for target in round {
            let mut script = Script {
                settings: self.settings,
                patches: self.patches,
                target: target.clone(),
                experiment,
                rng: self.rng.fork(),
                batches: Vec::new(),
            };
            write(&mut script);
            channels.push(script.batches.into_iter());
        }
        // The channels take turns, in a new order each time, so that all are measured in the same minutes.
        while channels.iter().any(|batches| batches.len() > 0) {
            for batches in &mut channels {
                self.batches.extend(batches.next());
            }
            self.rng.shuffle(&mut channels);
        }
    }
}

fn write_calls(experiment: Experiment, script: &mut Script, logs: &[Log]) {
    match experiment {
        Experiment::Baseline => speed::baseline(script),
        Experiment::ColdWarm => caching::cold_warm(script),
        Experiment::CacheBreak => caching::cache_break(script),
        Experiment::Parallel => caching::parallel(script),
        Experiment::Concurrency => speed::concurrency(script),
        Experiment::Length => speed::length(script),
        Experiment::Decode => speed::decode(script),
        Experiment::Ab => ab::ab(script),
        Experiment::Replay => replay::replay(script, logs),
    }
}

/// Returns `None` for an experiment without coding sessions, which needs no calibration.
fn largest_session(experiment: Experiment, settings: &Settings) -> Option<u32> {
    match experiment {
        Experiment::ColdWarm | Experiment::Length => settings.sizes.iter().copied().max(),
        Experiment::CacheBreak | Experiment::Parallel | Experiment::Ab => {
            Some(settings.break_size())
        }
        _ => None,
    }
}

/// The first round has each endpoint's first model, the second round its second, and so on.
/// A server that holds one model at a time then does not have to swap back and forth.
fn rounds(endpoints: &[Rc<Endpoint>], models: &[String]) -> Result<Vec<Round>, ProbeError> {
    if models.is_empty() {
        let round = endpoints.iter().map(|endpoint| Target::new(endpoint, None));
        return Ok(vec![round.collect()]);
    }
    let mut rounds: Vec<Round> = Vec::new();
    for endpoint in endpoints {
        let own_models = models_of(endpoint, endpoints, models);
        if own_models.is_empty() {
            return Err(format!("--models names no model for {}", endpoint.channel).into());
        }
        for (index, model) in own_models.into_iter().enumerate() {
            if index == rounds.len() {
                rounds.push(Round::new());
            }
            rounds[index].push(Target::new(endpoint, Some(model)));
        }
    }
    Ok(rounds)
}

/// The values of `--models` that apply to one endpoint.
fn models_of<'a>(endpoint: &Endpoint, all: &[Rc<Endpoint>], models: &'a [String]) -> Vec<&'a str> {
    let is_channel = |name: &str| all.iter().any(|other| other.channel == name);
    let mut own = Vec::new();
    for text in models {
        match split_name(text) {
            (Some(name), model) if name == endpoint.channel => own.push(model),
            (Some(name), _) if is_channel(name) => {}
            // Any other `=` is a part of the model's name.
            _ => own.push(text),
        }
    }
    own
}
