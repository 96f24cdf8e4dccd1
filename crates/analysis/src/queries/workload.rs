//! Which figures matter for which kind of work.

use std::str::FromStr;

use firstink_core::Field;

use crate::model::error::InvalidQuery;
use crate::model::metric::Metric;

const RATE: Metric = Metric::from_field(Field::TokensPerS);
const LONGEST_GAP: Metric = Metric::from_field(Field::GapMaxMs);

const KINDS: [(&str, Workload); 4] = [
    (
        "chat",
        Workload {
            lead: None,
            companions: &[LONGEST_GAP, RATE],
        },
    ),
    (
        "long-text",
        Workload {
            lead: Some(RATE),
            companions: &[Metric::TAIL, Metric::TOTAL],
        },
    ),
    (
        "batch",
        Workload {
            lead: Some(Metric::TOTAL),
            companions: &[],
        },
    ),
    (
        "agent",
        Workload {
            lead: Some(Metric::TURN),
            companions: &[Metric::TURN_STEPS, Metric::FIRST_TOKEN, RATE],
        },
    ),
];

#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// `None` stands for the first paint, or the nearest mark that the records have.
    lead: Option<Metric>,
    companions: &'static [Metric],
}

impl Workload {
    pub fn lead(self) -> Option<Metric> {
        self.lead
    }

    pub fn companions(self) -> &'static [Metric] {
        self.companions
    }
}

impl FromStr for Workload {
    type Err = InvalidQuery;

    fn from_str(name: &str) -> Result<Self, InvalidQuery> {
        KINDS
            .iter()
            .find(|(other, _)| *other == name)
            .map(|(_, workload)| *workload)
            .ok_or_else(|| {
                InvalidQuery(format!(
                    "{name:?} is not a view; use one of {}",
                    KINDS.map(|(name, _)| name).join(", ")
                ))
            })
    }
}
