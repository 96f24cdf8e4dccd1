//! Records in, answers out. There is no I/O here, so the same code runs in the CLI, in the
//! collector and in a page.

mod budget;
mod diagnosis;
mod dimension;
mod estimate;
mod file_text;
mod flat;
mod import;
mod join;
mod judge;
mod limit;
pub mod meters;
mod metric;
pub mod overview;
mod point;
mod query;
mod report;
mod request;
pub mod rollup;
mod sample;
mod selection;
mod sheet;
mod slo;
mod time;
mod turn;
mod waterfall;

pub use budget::{Budget, Checked, Standing};
pub use diagnosis::{Concentration, Diagnosis, Sampled, Shape, Slow, Verdict, diagnose};
pub use dimension::Dimension;
pub use estimate::{Calibration, Candidate, Decision, Estimate, Estimates, Route, estimate};
pub use file_text::FileText;
pub use flat::{Alike, Facet, Flat};
pub use import::{Entry, FileReader, LogReader, Mapping, read_file};
pub use join::{
    Finality, JOIN_KEYS, Joined, REPLACEMENT_FIELDS, Unjoined, distinct, join, replaces,
};
pub use judge::{Judge, Windows};
pub use metric::Metric;
pub use point::{Point, SPANS_HOP, Vantage, holds_only_spans};
pub use query::{Query, Required};
pub use report::{Beside, Change, Figures, Reporter, Row, Slot, report};
pub use request::{NotOne, Request, one_request};
pub use sheet::{InvalidSheet, SheetRow, read_sheet, text_cell};
pub use slo::{
    ABANDONED_GRACE_MS, BurnRate, Slo, SloStanding, Slos, prometheus_rules, slo_judges,
    slo_standings, slo_verdicts,
};
pub use time::{parse_duration, parse_moment, start_ms};
pub use waterfall::{Segment, Waterfall, is_stage};

/// Why a query cannot be run. The message says what would be accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidQuery(String);
