//! A user's own conversation: the request bodies that an agent or an app sent, in order.

mod cause;
mod compare;
mod lint;
mod prompt;
mod read;

pub use cause::Cause;
pub use compare::Break;
use firstink_formats::FileText;
pub use lint::{Excerpts, Step};
use read::LoggedRequest;

use crate::api::Api;
use crate::error::ProbeError;

/// The requests of one conversation.
pub struct Log {
    pub(crate) name: String,
    pub(crate) requests: Vec<LoggedRequest>,
}

impl Log {
    /// Reads a JSON list of bodies, or bodies one after another. A single body, or a list of messages, is
    /// split into the requests that led to it. No error message quotes the file.
    pub fn read(file: &FileText, name: &str) -> Result<Self, ProbeError> {
        Ok(Self {
            name: name.into(),
            requests: read::requests(file)?,
        })
    }

    /// Compares each request with the one before, so there is a step for each request but the first.
    pub fn lint(&self, excerpts: Excerpts) -> Vec<Step> {
        lint::steps(&self.requests, excerpts)
    }

    pub(crate) fn api(&self) -> Option<Api> {
        self.requests
            .iter()
            .find_map(|request| Api::detect(&request.body))
    }

    pub(crate) fn names_its_model(&self) -> bool {
        self.requests
            .iter()
            .all(|request| request.body["model"].is_string())
    }
}
