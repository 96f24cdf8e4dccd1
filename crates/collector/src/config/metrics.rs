//! The table `[metrics]` of the settings.

use std::collections::HashSet;
use std::time::Duration;

use firstink_analysis::Dimension;
use firstink_net::BaseUrl;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::values::{duration, receiver_url};
use crate::meters::prometheus_name;

/// Every series has `vantage` and `hop` already, and `requests_total` has `outcome`. The rest change with time or
/// with each request.
const NOT_LABELS: [&str; 14] = [
    "vantage",
    "hop",
    "outcome",
    "hour",
    "day",
    "week",
    "id",
    "request_id",
    "upstream_id",
    "response_id",
    "trace_id",
    "span_id",
    "parent_span_id",
    "turn_id",
];

/// What `/metrics` tells apart, and where else it goes.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Metrics {
    /// The labels of each series, in addition to its vantage point.
    #[serde(deserialize_with = "labels")]
    pub labels: Vec<Dimension>,
    /// How many sets of their values are kept apart.
    pub label_sets: usize,
    /// An OTLP receiver over HTTP.
    #[serde(deserialize_with = "url")]
    pub otlp: Option<BaseUrl>,
    /// The pause between two exports.
    #[serde(deserialize_with = "duration")]
    pub otlp_every: Duration,
}

impl Default for Metrics {
    fn default() -> Self {
        let labels = Dimension::parse_list("surface,model,route").unwrap_or_default();
        Self {
            labels,
            label_sets: 200,
            otlp: None,
            otlp_every: Duration::from_secs(60),
        }
    }
}

fn labels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Dimension>, D::Error> {
    let mut seen = HashSet::new();
    let label = |name: &String| {
        let label: Dimension = name.parse().map_err(Error::custom)?;
        if NOT_LABELS.contains(&name.as_str()) || !seen.insert(prometheus_name(&label)) {
            return Err(Error::custom(format!(
                "{name:?} cannot be a label of the metrics: it is one already, or never repeats"
            )));
        }
        Ok(label)
    };
    Vec::<String>::deserialize(deserializer)?
        .iter()
        .map(label)
        .collect()
}

fn url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<BaseUrl>, D::Error> {
    receiver_url(deserializer, "/v1/metrics")
}
