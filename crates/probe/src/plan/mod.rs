//! Every request of a run, written down before the first is sent.

mod ab;
mod caching;
mod outline;
mod replay;
mod schedule;
mod script;
mod settings;
mod speed;
mod validate;

use firstink_core::Field;
pub use outline::{Outline, OutlineRow};
use settings::Experiment;
pub use settings::{Settings, parse_tokens};

use crate::call::Batch;
use crate::context::RunContext;
use crate::endpoint_args::EndpointArgs;
use crate::error::ProbeError;
use crate::log::Log;
use crate::patch::Arms;

/// The requests of one run. A plan has its own salts, so a repeated run needs a new plan.
pub struct Plan {
    pub(crate) context: RunContext,
    pub(crate) batches: Vec<Batch>,
    /// The number of requests that a cap has removed.
    over_the_cap: usize,
}

impl Plan {
    /// `logs` are the files that the settings name.
    pub fn new(args: &EndpointArgs, settings: &Settings, logs: &[Log]) -> Result<Self, ProbeError> {
        let endpoints = args.endpoints()?;
        validate::check_settings(settings, logs)?;
        validate::check_log_apis(logs, &endpoints)?;
        let arms = if settings.chosen_experiments().contains(&Experiment::Ab) {
            Arms::Required
        } else {
            Arms::Forbidden
        };
        let patches = args.patches(arms)?;
        let batches = schedule::batches(&endpoints, settings, &patches, logs)?;
        let mut context = RunContext::new(&endpoints, patches, args.timeout, settings.max_tokens);
        if let Some(region) = &settings.region {
            context.labels.set_text(Field::Region, region);
        }
        Ok(Self::from_batches(context, batches))
    }

    pub(crate) fn from_batches(context: RunContext, batches: Vec<Batch>) -> Self {
        Self {
            context,
            batches,
            over_the_cap: 0,
        }
    }

    /// Keeps only the first `max_requests` requests, of whatever kind.
    #[must_use]
    pub fn capped(mut self, max_requests: usize) -> Self {
        let mut remaining = max_requests;
        for batch in &mut self.batches {
            self.over_the_cap += batch.calls.len().saturating_sub(remaining);
            batch.calls.truncate(remaining);
            remaining -= batch.calls.len();
        }
        self
    }

    /// Says what the plan will cost, and sends nothing.
    pub fn outline(&self) -> Outline {
        Outline::new(&self.batches, &self.context.patches.arms, self.over_the_cap)
    }
}
