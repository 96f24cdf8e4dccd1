//! The labels by which a run's records are grouped.

use firstink_core::{Field, Record};
use serde::Serialize;

use crate::call::CALIBRATION;

/// What the calls of a cell have in common. A text that they lack is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the record's fields")]
pub struct Labels {
    pub experiment: String,
    pub model: String,
    pub channel: String,
    pub variant: String,
    pub target_tokens: Option<u64>,
    pub concurrency: Option<u64>,
    pub phase: String,
}

impl Labels {
    pub(super) fn of(record: &Record) -> Self {
        let text = |field| record.text(field).unwrap_or_default().to_owned();
        let count = |field| record.number(field).map(|number| number as u64);
        Self {
            experiment: text(Field::Experiment),
            model: text(Field::Model),
            channel: text(Field::Channel),
            variant: text(Field::Variant),
            target_tokens: count(Field::TargetTokens),
            concurrency: count(Field::Concurrency),
            phase: text(Field::Phase),
        }
    }

    /// True if both name the same model on the same channel.
    pub(super) fn has_same_target(&self, other: &Self) -> bool {
        self.model == other.model && self.channel == other.channel
    }
}

/// True for a call that only calibrates, primes or warms up, and so counts in no figure.
pub fn is_left_out(record: &Record) -> bool {
    matches!(record.text(Field::Phase), Some("warmup" | "prime"))
        || record.text(Field::Experiment) == Some(CALIBRATION)
}
