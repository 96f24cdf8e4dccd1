//! Every request of a run, written down before the first is sent.

mod ab;
mod caching;
mod outline;
mod replay;
mod script;
mod settings;
mod speed;

use std::rc::Rc;

use fastrand::Rng;
use firstink_core::{Field, Record};
use firstink_net::random_id;
pub use outline::{Outline, Part};
use script::Script;
use settings::Experiment;
pub use settings::{Settings, tokens};

use crate::call::{CALIBRATION, Call, Common, Target};
use crate::endpoint::Endpoint;
use crate::tweak::{Tweak, Tweaks};
use crate::{Access, Invalid, Log, named};

const MAX_CALLS: u64 = 1_000_000;

/// Calls of which `width` are open at a time.
pub(crate) struct Batch {
    pub width: usize,
    pub calls: Vec<Call>,
}

impl Batch {
    pub fn of_one(call: Call) -> Self {
        Self {
            width: 1,
            calls: vec![call],
        }
    }
}

/// One run. Its salts are its own, so a repeat needs a new one.
pub struct Plan {
    pub(crate) common: Rc<Common>,
    pub(crate) batches: Vec<Batch>,
    /// The requests that a cap has taken out.
    cut: usize,
}

impl Plan {
    /// `logs` are the files that the settings name.
    pub fn new(access: &Access, settings: &Settings, logs: &[Log]) -> Result<Self, Invalid> {
        let (experiments, endpoints) = (settings.chosen(), access.endpoints()?);
        check(settings, &experiments, logs)?;
        for (log, named) in logs.iter().flat_map(|log| {
            endpoints
                .iter()
                .filter_map(move |it| Some((log, it.named_api?)))
        }) {
            if let Some(own) = log.api().filter(|&own| own != named) {
                let [own, named] = [own, named].map(settings::name);
                return Err(format!(
                    "{} holds {own} requests, which are not rewritten for {named}",
                    log.name
                )
                .into());
            }
        }
        let tweaks = access.tweaks(experiments.contains(&Experiment::Ab))?;
        let (mut batches, mut dice) = (Vec::new(), Rng::with_seed(settings.seed));
        for rivals in targets(&endpoints, &settings.models)? {
            let mut add = |experiment: String, write: &dyn Fn(&mut Script)| {
                let scripts = rivals.iter().map(|target| {
                    let (target, experiment, dice) =
                        (target.clone(), experiment.clone(), dice.fork());
                    let mut script = Script {
                        settings,
                        tweaks: &tweaks,
                        target,
                        experiment,
                        dice,
                        batches: Vec::new(),
                    };
                    write(&mut script);
                    script.batches
                });
                let scripts = scripts.collect();
                batches.extend(interleaved(scripts, &mut dice));
            };
            if let Some(largest) = experiments
                .iter()
                .filter_map(|&it| largest_size(it, settings))
                .max()
            {
                add(CALIBRATION.into(), &|script| {
                    caching::calibration(script, largest)
                });
            }
            for &experiment in &experiments {
                add(settings::name(experiment), &|script| {
                    write(experiment, script, logs)
                });
            }
        }
        let mut plan = Self::of(access, &endpoints, tweaks, settings.max_tokens, batches);
        if let (Some(common), Some(region)) = (Rc::get_mut(&mut plan.common), &settings.region) {
            common.labels.set_text(Field::Region, region);
        }
        Ok(plan)
    }

    pub(crate) fn of(
        access: &Access,
        endpoints: &[Rc<Endpoint>],
        tweaks: Tweaks,
        max_tokens: Option<u32>,
        batches: Vec<Batch>,
    ) -> Self {
        let secrets = endpoints
            .iter()
            .filter_map(|it| it.key())
            .chain(tweaks.all().flat_map(Tweak::secrets))
            .collect();
        let mut labels = Record::default();
        labels.set_text(Field::Vantage, "probe");
        labels.set_entry(Field::Tags, "run_id", &random_id()[..8]);
        Self {
            common: Rc::new(Common {
                tweaks,
                secrets,
                timeout: access.timeout,
                max_tokens,
                labels,
            }),
            batches,
            cut: 0,
        }
    }

    /// Keeps only the first requests, of whatever kind.
    #[must_use]
    pub fn capped(mut self, mut most: usize) -> Self {
        for batch in &mut self.batches {
            self.cut += batch.calls.len().saturating_sub(most);
            batch.calls.truncate(most);
            most -= batch.calls.len();
        }
        self
    }
}

fn check(settings: &Settings, experiments: &[Experiment], logs: &[Log]) -> Result<(), Invalid> {
    if experiments.contains(&Experiment::Replay) == logs.is_empty() {
        return Err("the experiment replay and --log FILE go together".into());
    }
    if settings.models.is_empty()
        && (experiments != [Experiment::Replay] || !logs.iter().all(Log::names_its_model))
    {
        return Err("name a model with --models; `firstink probe models` lists them".into());
    }
    let rungs = settings
        .concurrency
        .iter()
        .map(|&width| u64::from(width))
        .sum::<u64>();
    let parallel = u64::from(settings.parallel_width) * u64::from(settings.parallel_rounds);
    if parallel.max(rungs * u64::from(settings.concurrency_rounds)) > MAX_CALLS {
        return Err(format!("an experiment may have at most {MAX_CALLS} calls").into());
    }
    Ok(())
}

fn write(experiment: Experiment, script: &mut Script, logs: &[Log]) {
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

fn largest_size(experiment: Experiment, settings: &Settings) -> Option<u32> {
    match experiment {
        Experiment::ColdWarm | Experiment::Length => settings.sizes.iter().copied().max(),
        Experiment::CacheBreak | Experiment::Parallel | Experiment::Ab => {
            Some(settings.break_size())
        }
        _ => None,
    }
}

/// Each endpoint's first model, then each one's second. A server that holds one model at a time is not made to swap.
fn targets(endpoints: &[Rc<Endpoint>], models: &[String]) -> Result<Vec<Vec<Rc<Target>>>, Invalid> {
    let mut rounds: Vec<Vec<_>> = Vec::new();
    for endpoint in endpoints {
        let own = models.iter().filter_map(|text| match named(text) {
            (Some(channel), model) if endpoints.iter().any(|it| it.channel == channel) => {
                (channel == endpoint.channel).then_some(model)
            }
            _ => Some(text),
        });
        let own: Vec<_> = if models.is_empty() {
            vec![None]
        } else {
            own.map(Some).collect()
        };
        if own.is_empty() {
            return Err(format!("--models names none for {}", endpoint.channel).into());
        }
        rounds.resize_with(rounds.len().max(own.len()), Vec::new);
        rounds
            .iter_mut()
            .zip(own)
            .for_each(|(round, model)| round.push(Target::new(endpoint, model)));
    }
    Ok(rounds)
}

/// The channels take turns, in a new order each time, so that they meet the same minutes.
fn interleaved(scripts: Vec<Vec<Batch>>, dice: &mut Rng) -> Vec<Batch> {
    let (mut scripts, mut all): (Vec<_>, Vec<_>) = (
        scripts.into_iter().map(Vec::into_iter).collect(),
        Vec::new(),
    );
    while scripts.iter().any(|script| script.len() > 0) {
        all.extend(scripts.iter_mut().filter_map(Iterator::next));
        dice.shuffle(&mut scripts);
    }
    all
}
