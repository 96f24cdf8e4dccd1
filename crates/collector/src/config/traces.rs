//! The table `[traces]` of the settings.

use firstink_net::BaseUrl;
use serde::{Deserialize, Deserializer};

use super::trace_viewer::TraceViewer;
use super::values::receiver_url;

/// The table `[traces]` of the settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Forwarding {
    /// An OTLP receiver over HTTP.
    #[serde(deserialize_with = "url")]
    pub otlp: Option<BaseUrl>,
    /// Where the dashboard links each request to.
    pub(crate) viewer: Option<TraceViewer>,
}

fn url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<BaseUrl>, D::Error> {
    receiver_url(deserializer, "/v1/traces")
}
