//! One planned request.

use std::rc::Rc;

use firstink_core::{Field, Record};
use serde_json::Value;

use crate::api::Api;
use crate::conversation::Prompt;
use crate::patch::Patch;
use crate::target::Target;

/// The `experiment` of the requests that measure a model's tokenizer.
pub const CALIBRATION: &str = "calibration";

#[derive(Clone)]
pub enum Work {
    ListModels,
    Ask(Prompt),
    Replay {
        body: Rc<Value>,
        api: Api,
        salt: Option<String>,
    },
}

#[derive(Clone)]
pub struct Call {
    pub target: Rc<Target>,
    pub work: Work,
    pub labels: Record,
    /// In the experiment `ab`, this is what the call's arm changes in the request.
    pub arm: Option<Rc<Patch>>,
}

/// Calls of which `concurrency` are open at a time.
pub struct Batch {
    pub concurrency: usize,
    pub calls: Vec<Call>,
}

impl Call {
    pub fn new(target: &Rc<Target>, experiment: &str, work: Work) -> Self {
        let mut labels = Record::default();
        labels.set_text(Field::Experiment, experiment);
        labels.set_text(Field::Channel, &target.endpoint.channel);
        Self {
            target: target.clone(),
            work,
            labels,
            arm: None,
        }
    }

    pub fn with_label(mut self, field: Field, text: &str) -> Self {
        self.labels.set_text(field, text);
        self
    }

    pub fn with_count(mut self, field: Field, count: u32) -> Self {
        self.labels.set_number(field, count.into());
        self
    }

    /// The size of the prompt, which is a guess until the model is calibrated.
    pub fn estimated_tokens(&self) -> u64 {
        match &self.work {
            Work::ListModels => 0,
            Work::Ask(prompt) => prompt.tokens(&self.target.scale.borrow()),
            Work::Replay { body, .. } => body.to_string().len() as u64 / 4,
        }
    }
}

impl Batch {
    pub fn single(call: Call) -> Self {
        Self {
            concurrency: 1,
            calls: vec![call],
        }
    }
}
