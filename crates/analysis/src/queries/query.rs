//! Which requests are looked at, from where, and by what.

use firstink_core::Field;
use jiff::Timestamp;

use super::contrast::Contrast;
use super::routing::{Routing, amount};
use super::slo::settings::{Slo, Slos};
use super::workload::Workload;
use crate::model::column::Column;
use crate::model::dimension::Dimension;
use crate::model::error::InvalidQuery;
use crate::model::filter::Filter;
use crate::model::metric::Metric;
use crate::model::point::Vantage;
use crate::model::time::parse_moment;

/// A query. It is the same whether it comes from a command's flags, a route's parameters or the
/// dashboard's address.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(crate) metric: Option<Metric>,
    pub(crate) workload: Option<Workload>,
    pub(crate) by: Vec<Dimension>,
    pub(crate) contrast: Option<Contrast>,
    pub(crate) vantage: Option<Vantage>,
    pub(crate) hop: Option<String>,
    /// The labels that a request must have. An empty value stands for no label.
    pub(crate) filters: Vec<(Dimension, String)>,
    /// The requests start from this Unix time on, in ms.
    pub(crate) since_ms: Option<f64>,
    /// The requests start before this Unix time, in ms.
    pub(crate) until_ms: Option<f64>,
    /// Like `since_ms`, but requests without a time pass too.
    pub(crate) not_before_ms: Option<f64>,
    pub(crate) now_ms: f64,
    /// This many of each group's first requests are left out.
    pub(crate) warm_up: usize,
    /// No value is rounded, however many there are.
    pub(crate) is_exact: bool,
    pub(crate) budget_ms: Option<f64>,
    /// By how much every wait might be shorter, for the question of what that is worth.
    pub(crate) faster_ms: Option<f64>,
    pub(crate) routing: Routing,
    pub(crate) slos: Slos,
}

impl Query {
    /// Reads the flags of `report`, `patience`, `diagnose` and `estimate`, without their dashes.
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
                ("view", name) => query.workload = Some(name.parse()?),
                ("by", names) => query.by.extend(Dimension::parse_list(names)?),
                ("trend", step) => query.compare(Contrast::parse_trend(step)?)?,
                ("split", text) => query.compare(Contrast::split(parse_moment(text, now)?))?,
                ("against", text) => query.compare(Contrast::against(label_and_value(text)?))?,
                ("vantage", name) => query.vantage = Some(name.parse()?),
                ("hop", name) => query.hop = Some(name.into()),
                ("since", text) => query.since_ms = Some(parse_moment(text, now)?),
                ("until", text) => query.until_ms = Some(parse_moment(text, now)?),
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
                ("faster-ms", text) => query.faster_ms = Some(amount(text, "milliseconds")?),
                (name, text) if query.routing.take(name, text)? => {}
                (name, _) => {
                    let known = "metric, view, by, trend, split, against, where, vantage, hop, since, until, warm-up, \
                        exact, budget-ms, faster-ms, surface, candidates, cost, input-tokens, cache or reasoning-budget";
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

    /// The filters for the query's period and labels, at any vantage point.
    pub(crate) fn row_filters(&self) -> Vec<Filter> {
        let labels = self.filters.iter();
        let mut filters: Vec<_> = labels.map(|(label, value)| label.filter(value)).collect();
        if self.since_ms.is_some() || self.until_ms.is_some() {
            let since_ms = self.since_ms.unwrap_or(f64::NEG_INFINITY);
            let until_ms = self.until_ms.unwrap_or(f64::INFINITY);
            filters.push(Filter::Within(Column::TIME, since_ms..until_ms));
        }
        if let Some(ms) = self.not_before_ms {
            filters.push(Filter::NotBelow(Column::TIME, ms));
        }
        filters
    }

    /// Whether the query filters by phase. Warm-ups are left out unless it does.
    pub(crate) fn names_a_phase(&self) -> bool {
        let phase = Dimension::of_column(Column::Field(Field::Phase));
        self.filters.iter().any(|(label, _)| *label == phase)
    }

    /// The metric that the query names, or else the one that its view leads with.
    pub(crate) fn lead(&self) -> Option<Metric> {
        self.metric.or(self.workload.and_then(Workload::lead))
    }

    pub(crate) fn companions(&self) -> impl Iterator<Item = Metric> {
        self.workload
            .into_iter()
            .flat_map(Workload::companions)
            .copied()
    }

    /// The marks that may serve as the metric if the query names none.
    pub(crate) fn marks(&self, vantage: Vantage) -> &'static [Metric] {
        match Metric::marks(vantage) {
            // The view of a chat takes the paint itself, without the time before the request.
            [Metric::WAIT, others @ ..] if self.workload.is_some() => others,
            all => all,
        }
    }

    /// The same query at an SLO's vantage point, unless it names its own.
    pub(crate) fn at_point_of(&self, slo: &Slo) -> Self {
        if self.vantage.is_some() || self.hop.is_some() {
            return self.clone();
        }
        Self {
            vantage: slo.vantage,
            hop: slo.hop.clone(),
            ..self.clone()
        }
    }

    /// The same query for one surface's requests.
    pub(crate) fn on_surface(mut self, surface: &str) -> Self {
        let label = Dimension::of_column(Column::Field(Field::Surface));
        self.filters.push((label, surface.into()));
        self
    }

    /// Whether its filters let requests of this surface pass.
    pub(crate) fn admits_surface(&self, surface: &str) -> bool {
        let own = Dimension::of_column(Column::Field(Field::Surface));
        let mut filters = self.filters.iter();
        filters.all(|(label, value)| *label != own || value == surface)
    }

    /// When its period ends, in Unix ms.
    pub(crate) fn end_ms(&self) -> f64 {
        self.until_ms.unwrap_or(self.now_ms)
    }

    fn compare(&mut self, contrast: Contrast) -> Result<(), InvalidQuery> {
        if self.contrast.is_some() {
            return Err(InvalidQuery(
                "give only one of trend, split and against".into(),
            ));
        }
        self.contrast = Some(contrast);
        Ok(())
    }
}

fn label_and_value(text: &str) -> Result<(Dimension, String), InvalidQuery> {
    let (label, value) = text
        .split_once('=')
        .ok_or_else(|| InvalidQuery(format!("{text:?} is not a filter; write LABEL=VALUE")))?;
    Ok((label.parse()?, value.into()))
}
