//! Records in, answers out. There is no I/O here, so the same code runs in the CLI, in the
//! collector and in a page.
//!
//! [`join`] finds the records of each request. Each request then becomes one row for each of its
//! vantage points, and a [`Table`] of such rows is all that an analysis reads.
//!
//! ```
//! use firstink_analysis::{Query, Rows, join, report};
//! use firstink_core::{Field, Record};
//!
//! let mut record = Record::default();
//! record.set_number(Field::WaitMs, 480.0);
//! let rows = Rows::of(&join(vec![record]));
//! assert_eq!(report(&Query::default(), &rows)?[0].figures.p50, Some(480.0));
//! # Ok::<_, firstink_analysis::QueryError>(())
//! ```

mod model;
mod queries;
mod stats;
pub mod table;

pub use model::cells::Cells;
pub use model::dimension::Dimension;
pub use model::error::{InvalidQuery, QueryError};
pub use model::join::{join, join_partial};
pub use model::keys::{CrowdedKeys, JOIN_KEYS, KeyKind, MAX_RECORDS_PER_KEY};
pub use model::metric::Metric;
pub use model::number::format_decimal;
pub use model::point::{SPANS_HOP, Vantage, VantagePoint, holds_only_spans, is_intermediary};
pub use model::replacement::{Finality, REPLACEMENT_FIELDS, distinct, replaces};
pub use model::request::{Request, RequestLookupError, Unjoined, one_request};
pub use model::time::{parse_duration, parse_moment, parse_timestamp, start_ms};
pub use model::view::View;
pub use model::waterfall::segments::Segment;
pub use model::waterfall::{Waterfall, is_stage};
pub use queries::budget::{Budget, BudgetResult, Minimum, Standing};
pub use queries::dashboard;
pub use queries::diagnosis::cases::Trouble;
pub use queries::diagnosis::concentration::Concentration;
pub use queries::diagnosis::diagnose;
pub use queries::diagnosis::findings::{Diagnosis, Verdict};
pub use queries::diagnosis::onset::{NewLabel, Onset};
pub use queries::diagnosis::shapes::Shape;
pub use queries::estimate::calibration::{CLOSE_TO_PREDICTION, Calibration};
pub use queries::estimate::kind::{Estimate, MIN_N_FOR_ESTIMATE};
pub use queries::estimate::route::{Candidate, Decision, Route};
pub use queries::estimate::{Estimates, estimate};
pub use queries::group::Group;
pub use queries::joined::{Joined, count_joined};
pub use queries::missing::{MIN_SEEN_SHARE, Missing};
pub use queries::patience::{CurvePoint, MIN_N_FOR_PATIENCE, Patience, SpeedupGain, patience};
pub use queries::query::Query;
pub use queries::record_filter::RecordFilter;
pub use queries::report::report;
pub use queries::report::row::Row;
pub use queries::report::secondary_stats::SecondaryStats;
pub use queries::slo::alerts::{Alert, MIN_RECORDS_FOR_ALERT};
pub use queries::slo::settings::{ABANDONED_GRACE_MS, Slo, Slos};
pub use queries::slo::standing::{BurnRate, SloStanding, slo_standings};
pub use queries::slowest::{SlowRequest, slowest};
pub use stats::change::Change;
pub use stats::figures::Figures;
pub use stats::proportion::Proportion;
pub use stats::round_numbers::round_numbers;
pub use stats::sample::rounded;
pub use stats::weights::{MIN_RECORDS_FOR_WEIGHT, WeightCap, WeightClasses};
pub use table::memory::Rows;
pub use table::source::Table;
