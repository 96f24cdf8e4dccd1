//! What the collector and the worker send to the dashboard. They are built together with the app, so
//! these types may change with any version.

use serde::{Deserialize, Serialize};

use crate::model::point::Point;
use crate::model::waterfall::segments::Segment;
use crate::queries::diagnosis::findings::Diagnosis;
use crate::queries::estimate::Estimates;
use crate::queries::report::beside::Beside;
use crate::stats::change::Change;
use crate::stats::figures::Figures;

/// The collector's reply to the app.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dashboard {
    /// Whether the store has any, whatever the query.
    pub has_records: bool,
    /// `None` if no record matches.
    pub overview: Option<Overview>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Overview {
    pub point: Point,
    pub metric: String,
    /// Whether values were rounded. Each figure is then within 1%, and the counts are exact.
    pub approximate: bool,
    /// All requests as one group.
    pub all: Group,
    pub beside: Beside,
    /// The further metrics of the query's view.
    pub companions: Vec<(String, Figures)>,
    /// The label that is compared, and the latest of its rows. Unless the query says, it is the day or the week.
    pub contrast: (String, Vec<Compared>),
    /// Or why the question about routing has no answer.
    pub estimates: Result<Estimates, String>,
    /// The largest first. Empty unless the query groups.
    pub groups: Vec<Group>,
    pub unlisted_groups: usize,
    /// The start of the first step of time, and the length of each, in ms.
    pub steps: [f64; 2],
    /// Where the bins of the distributions begin, and where the last ends.
    pub bins: Vec<f64>,
    /// The time to first token at each vantage point, of the requests that most of them saw.
    pub layers: Vec<(Point, Figures)>,
    /// The mean segments of the middle half of the requests, and of the slowest twentieth.
    pub typical: Vec<Segment>,
    pub slow: Vec<Segment>,
    /// Each is compared with the first.
    pub caches: Vec<Compared>,
    pub variants: Vec<Compared>,
    /// Each label with its most common values.
    pub labels: Vec<(String, Vec<String>)>,
    pub diagnosis: Diagnosis,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Group {
    /// One value for each label of the query.
    pub key: Vec<Option<String>>,
    pub figures: Figures,
    /// The ids of the answers nearest to p50 and p95, or p5 for a rate, if they can be replayed.
    pub replays: [Option<String>; 2],
    /// One for each step of time. Empty for a group that is not drawn.
    pub series: Vec<Figures>,
    /// The group's share in each bin. Empty likewise.
    pub shares: Vec<f64>,
}

/// A value of a label, its figures, and their change.
pub type Compared = (Option<String>, Figures, Option<Change>);
