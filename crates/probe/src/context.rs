//! What all calls of a run have in common.

use std::rc::Rc;
use std::time::Duration;

use firstink_core::{Field, Record};
use firstink_net::random_id;

use crate::endpoint::Endpoint;
use crate::patch::{Patch, Patches};
use crate::redact::Secrets;

pub struct RunContext {
    pub patches: Patches,
    pub secrets: Secrets,
    pub timeout: Duration,
    pub max_tokens: Option<u32>,
    /// Every record of the run gets these labels.
    pub labels: Record,
}

impl RunContext {
    pub fn new(
        endpoints: &[Rc<Endpoint>],
        patches: Patches,
        timeout: Duration,
        max_tokens: Option<u32>,
    ) -> Self {
        let keys = endpoints.iter().filter_map(|endpoint| endpoint.key());
        let header_secrets = patches.all().flat_map(Patch::secrets);
        let secrets = keys.chain(header_secrets).collect();

        let mut labels = Record::default();
        labels.set_text(Field::Vantage, "probe");
        labels.set_entry(Field::Tags, "run_id", &random_id()[..8]);
        Self {
            patches,
            secrets,
            timeout,
            max_tokens,
            labels,
        }
    }
}
