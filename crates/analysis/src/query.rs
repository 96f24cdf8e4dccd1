//! Which requests are looked at, from where, and by what.

use firstink_core::Field;
use jiff::Timestamp;

use crate::estimate::Routing;
use crate::join::JOIN_KEYS;
use crate::report::{Contrast, Work};
use crate::{Dimension, InvalidQuery, Metric, Slos, Vantage, parse_moment};

/// What the join, the counts beside the figures and the breach of a limit read.
const ALWAYS_READ: &[Field] = &[
    Field::Id,
    Field::Time,
    Field::Received,
    Field::SampleRate,
    Field::Vantage,
    Field::Hop,
    Field::Model,
    Field::Surface,
    Field::TurnId,
    Field::Step,
    Field::ReasoningBudget,
    Field::Phase,
    Field::Outcome,
    Field::LeadMs,
    Field::FirstChunkMs,
    Field::FirstTokenMs,
    Field::FirstContentMs,
    Field::FirstToolMs,
    Field::FirstPaintMs,
    Field::WaitMs,
    Field::TotalMs,
    Field::GapMaxMs,
    Field::TokensPerS,
    Field::ContentChars,
    Field::ServerFirstTokenMs,
    Field::PredictedMs,
    Field::Missing,
];

/// The same for a command's flags, a route's parameters and the dashboard's address.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(crate) metric: Option<Metric>,
    pub(crate) work: Option<Work>,
    pub(crate) by: Vec<Dimension>,
    pub(crate) contrast: Option<Contrast>,
    pub(crate) vantage: Option<Vantage>,
    pub(crate) hop: Option<String>,
    /// An empty value stands for none.
    pub(crate) filters: Vec<(Dimension, String)>,
    /// Unix ms, from the first on and before the second.
    pub(crate) period: [Option<f64>; 2],
    pub(crate) now_ms: f64,
    /// This many of each group's first requests are left out.
    pub(crate) warm_up: usize,
    /// No value is rounded, however many there are.
    pub(crate) is_exact: bool,
    pub(crate) budget_ms: Option<f64>,
    pub(crate) routing: Routing,
    pub(crate) slos: Slos,
}

/// What one record at least must have for its request to matter. A store can search by it.
#[derive(Clone, Debug, PartialEq)]
pub enum Required {
    /// This text in this field.
    Text(Field, String),
    /// This tag, with this value.
    Tag(String, String),
    /// This number or more in this field.
    AtLeast(Field, f64),
}

impl Query {
    /// Reads the flags of `report`, `diagnose` and `estimate`, without their dashes.
    ///
    /// ```
    /// let pairs = [("metric", "first_paint_ms"), ("by", "model,route"), ("where", "tenant=acme"), ("since", "24h")];
    /// assert!(firstink_analysis::Query::parse(pairs, jiff::Timestamp::UNIX_EPOCH).is_ok());
    /// ```
    pub fn parse(
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
        now: Timestamp,
    ) -> Result<Self, InvalidQuery> {
        let mut query = Self {
            now_ms: now.as_millisecond() as f64,
            ..Self::default()
        };
        for (name, value) in pairs {
            match (name.as_ref().replace('_', "-").as_str(), value.as_ref()) {
                ("metric", name) => query.metric = Some(name.parse()?),
                ("view", name) => query.work = Some(name.parse()?),
                ("by", names) => query.by.extend(Dimension::parse_list(names)?),
                ("trend", step) => query.compare(Contrast::trend(step)?)?,
                ("split", text) => query.compare(Contrast::split(parse_moment(text, now)?))?,
                ("against", text) => query.compare(Contrast::against(label_and_value(text)?))?,
                ("vantage", name) => query.vantage = Some(name.parse()?),
                ("hop", name) => query.hop = Some(name.into()),
                ("since", text) => query.period[0] = Some(parse_moment(text, now)?),
                ("until", text) => query.period[1] = Some(parse_moment(text, now)?),
                ("where", text) => query.filters.push(label_and_value(text)?),
                ("warm-up", text) => query.warm_up = amount(text, "requests")? as usize,
                ("exact", "" | "true" | "1") => query.is_exact = true,
                ("exact", "false" | "0") => query.is_exact = false,
                ("exact", text) => {
                    return Err(InvalidQuery(format!(
                        "exact is true or false, not {text:?}"
                    )));
                }
                ("budget-ms", text) => query.budget_ms = Some(amount(text, "milliseconds")?),
                (name, text) if query.routing.take(name, text)? => {}
                (name, _) => {
                    let known = "metric, view, by, trend, split, against, where, vantage, hop, since, until, warm-up, \
                        exact, budget-ms, surface, candidates, cost, input-tokens, cache or reasoning-budget";
                    return Err(InvalidQuery(format!(
                        "{name:?} is not a parameter; use {known}"
                    )));
                }
            }
        }
        Ok(query)
    }

    /// Gives it the SLOs, which say what is slow on each surface.
    #[must_use]
    pub fn with_slos(self, slos: &Slos) -> Self {
        Self {
            slos: slos.clone(),
            ..self
        }
    }

    /// When the requests start, in Unix ms: from the first on, and before the second.
    pub fn period(&self) -> [Option<f64>; 2] {
        self.period
    }

    /// What follows from its filters. A different record may meet each.
    pub fn required(&self) -> impl Iterator<Item = Required> {
        self.filters
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .filter_map(|(label, value)| label.required(value))
    }

    /// Whether it can do without having all requests at once, which it takes to put turns together or to find
    /// each group's first.
    pub fn goes_in_parts(&self) -> bool {
        self.warm_up == 0
            && !self
                .candidate_metrics()
                .iter()
                .any(|metric| metric.is_of_turns())
    }

    /// Whether no value may be rounded.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// The same, with no value rounded.
    #[must_use]
    pub fn exactly(self) -> Self {
        Self {
            is_exact: true,
            ..self
        }
    }

    /// Whether a report, an estimate or the SLOs' standing needs this field of the records.
    pub fn reads(&self, field: Field) -> bool {
        let mut metrics = self
            .metric
            .into_iter()
            .chain(self.slos.values().map(|slo| slo.metric));
        [ALWAYS_READ, JOIN_KEYS, Dimension::DERIVED_FROM]
            .iter()
            .any(|fields| fields.contains(&field))
            || metrics.any(|metric| metric.field() == Some(field))
            || self
                .labels()
                .any(|dimension| dimension.field() == Some(field))
    }

    fn compare(&mut self, contrast: Contrast) -> Result<(), InvalidQuery> {
        let earlier = self.contrast.replace(contrast);
        earlier.map_or(Ok(()), |_| {
            Err(InvalidQuery(
                "give only one of trend, split and against".into(),
            ))
        })
    }
}

fn label_and_value(text: &str) -> Result<(Dimension, String), InvalidQuery> {
    let (label, value) = text
        .split_once('=')
        .ok_or_else(|| InvalidQuery(format!("{text:?} is not a filter; write LABEL=VALUE")))?;
    Ok((label.parse()?, value.into()))
}

pub(crate) fn amount(text: &str, of: &str) -> Result<f64, InvalidQuery> {
    let amount = text
        .trim()
        .parse()
        .ok()
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0);
    amount.ok_or_else(|| InvalidQuery(format!("{text:?} is not a number of {of}")))
}
