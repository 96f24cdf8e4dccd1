//! The edge's settings.

use std::net::TcpListener;
use std::time::Duration;

use firstink_core::{CustomDialect, Field, Record};
use firstink_net::BaseUrl;

/// What an edge does.
#[non_exhaustive]
pub struct Settings {
    /// Where requests go.
    pub upstream: BaseUrl,
    /// Whether the upstream gets the client's `Host` header, and not its own name.
    pub keeps_host: bool,
    /// What every record gets: the hop's name, and any labels.
    pub labels: Record,
    /// Paths that contain one of these are measured whatever they answer.
    pub matches: Vec<String>,
    /// How to read a stream of the app's own events.
    pub dialect: Option<CustomDialect>,
    /// The longest silence of the upstream, before its headers or in its body.
    pub timeout: Duration,
    /// If set, the edge puts the kit into pages, with these `data-` attributes.
    pub inject: Option<Vec<(String, String)>>,
    /// Where the edge serves its own health and metrics.
    pub health_listener: Option<TcpListener>,
}

impl Settings {
    /// The default settings. An upstream on plain HTTP is taken to be the user's own app, which expects its public name.
    pub fn new(upstream: BaseUrl, hop: &str) -> Self {
        let mut labels = Record::default();
        labels.set_text(Field::Hop, hop);
        Self {
            keeps_host: !upstream.is_https(),
            upstream,
            labels,
            matches: Vec::new(),
            dialect: None,
            timeout: Duration::from_secs(600),
            inject: None,
            health_listener: None,
        }
    }
}
