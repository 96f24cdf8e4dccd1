//! Which requests are looked at, from where, and by what.

use firstink_core::Field;
use jiff::Timestamp;

use crate::join::{JOIN_KEYS, Joined, summarise};
use crate::request::View;
use crate::{Dimension, InvalidQuery, Metric, Point, Request, Vantage, parse_moment};

/// What the join and the counting of outcomes read.
const ALWAYS_READ: &[Field] = &[
    Field::Id,
    Field::Time,
    Field::Received,
    Field::SampleRate,
    Field::Vantage,
    Field::Hop,
    Field::Outcome,
    Field::FirstTokenMs,
    Field::FirstContentMs,
    Field::FirstPaintMs,
    Field::WaitMs,
    Field::TotalMs,
    Field::ServerFirstTokenMs,
];

/// The same for a command's flags, a route's parameters and the dashboard's address.
#[derive(Clone, Debug, Default)]
pub struct Query {
    metric: Option<Metric>,
    pub(crate) by: Vec<Dimension>,
    vantage: Option<Vantage>,
    hop: Option<String>,
    /// An empty value stands for none.
    filters: Vec<(Dimension, String)>,
    /// Unix ms, from the first on and before the second.
    period: [Option<f64>; 2],
    budget_ms: Option<f64>,
}

impl Query {
    /// Reads `metric`, `by`, `vantage`, `hop`, `since`, `until`, `budget-ms` and any number of `where`.
    ///
    /// ```
    /// let pairs = [("metric", "first_paint_ms"), ("by", "model,route"), ("where", "tenant=acme"), ("since", "24h")];
    /// assert!(firstink_analysis::Query::parse(pairs, jiff::Timestamp::UNIX_EPOCH).is_ok());
    /// ```
    pub fn parse(
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
        now: Timestamp,
    ) -> Result<Self, InvalidQuery> {
        let mut query = Self::default();
        for (name, value) in pairs {
            match (name.as_ref(), value.as_ref()) {
                ("metric", name) => query.metric = Some(name.parse()?),
                ("by", names) => query.by.extend(Dimension::parse_list(names)?),
                ("vantage", name) => query.vantage = Some(name.parse()?),
                ("hop", name) => query.hop = Some(name.into()),
                ("since", text) => query.period[0] = Some(parse_moment(text, now)?),
                ("until", text) => query.period[1] = Some(parse_moment(text, now)?),
                ("budget-ms" | "budget_ms", text) => {
                    let ms = text.parse().ok().filter(|ms: &f64| ms.is_finite() && *ms >= 0.0);
                    query.budget_ms =
                        Some(ms.ok_or_else(|| InvalidQuery(format!("{text:?} is not a number of milliseconds")))?);
                }
                ("where", filter) => {
                    let (label, value) = filter
                        .split_once('=')
                        .ok_or_else(|| InvalidQuery(format!("{filter:?} is not a filter; write LABEL=VALUE")))?;
                    query.filters.push((label.parse()?, value.into()));
                }
                (name, _) => {
                    let known = "metric, by, where, vantage, hop, since, until or budget-ms";
                    return Err(InvalidQuery(format!("{name:?} is not a parameter; use {known}")));
                }
            }
        }
        Ok(query)
    }

    /// When the requests start, in Unix ms: from the first on, and before the second.
    pub fn period(&self) -> [Option<f64>; 2] {
        self.period
    }

    /// Above this a request is slow.
    pub(crate) fn budget_ms(&self) -> f64 {
        self.budget_ms.unwrap_or(1_000.0)
    }

    /// Whether a [`report`](crate::report()) needs this field of the records.
    pub fn reads(&self, field: Field) -> bool {
        let mut dimensions = self.by.iter().chain(self.filters.iter().map(|(dimension, _)| dimension));
        [ALWAYS_READ, JOIN_KEYS, Dimension::DERIVED_FROM].iter().any(|fields| fields.contains(&field))
            || self.metric == Some(Metric(field))
            || dimensions.any(|dimension| dimension.field() == Some(field))
    }

    /// `None` if no record matches.
    pub(crate) fn select<'a>(&self, requests: &'a [Request]) -> Option<Selection<'a>> {
        let is_match = |view: &View| {
            self.filters.iter().all(|(dimension, value)| dimension.of(*view).unwrap_or_default() == *value)
        };
        let requests = requests.iter().filter(|request| self.covers(request.start_ms()));
        let has_match = |request: &&Request| request.records().iter().any(|own| is_match(&View { request, own }));
        let requests: Vec<_> = requests.filter(has_match).collect();
        let joined = summarise(&requests);
        let point = self.choose(&joined)?;
        let views: Vec<_> = requests.iter().filter_map(|request| request.at(&point)).filter(is_match).collect();
        Some(Selection {
            metric: self.metric.unwrap_or_else(|| Metric::latest_of(&views, point.vantage)),
            point,
            views,
            joined,
        })
    }

    fn covers(&self, start_ms: Option<f64>) -> bool {
        let [since, until] = self.period;
        since.is_none_or(|since| start_ms.is_some_and(|ms| ms >= since))
            && until.is_none_or(|until| start_ms.is_some_and(|ms| ms < until))
    }

    /// The outermost that fits. Among servers that is the model server, as a log has no first token.
    fn choose(&self, present: &[Joined]) -> Option<Point> {
        let fits = |point: &&Point| {
            self.vantage.is_none_or(|vantage| vantage == point.vantage) && (self.hop.is_none() || self.hop == point.hop)
        };
        let points = present.iter().map(|joined| &joined.point).filter(fits);
        points.min_by_key(|point| (point.vantage, point.vantage == Vantage::Server && point.hop.is_some())).cloned()
    }
}

/// The requests that match, each counted once.
pub(crate) struct Selection<'a> {
    pub point: Point,
    pub metric: Metric,
    pub views: Vec<View<'a>>,
    pub joined: Vec<Joined>,
}
