//! A reverse proxy to one upstream. It passes each read on as it comes, and times model streams on
//! the side, with the same core as the kit.

mod expect;
mod headers;
mod health;
mod host;
mod inject;
mod proxy;
mod relay;
mod unpack;
mod upstream;
mod watch;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use bytes::Bytes;
use firstink_core::Record;
use firstink_net::{BaseUrl, Collector, Lifetime, Outbox, Protocols, serve};
use http::{Response, StatusCode, header};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use tokio::runtime;

type Error = Box<dyn std::error::Error + Send + Sync>;
type Body = UnsyncBoxBody<Bytes, Error>;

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
    /// The app's own events.
    pub dialect: Option<firstink_core::CustomDialect>,
    /// The longest silence of the upstream, before its headers or in its body.
    pub timeout: Duration,
    /// Puts the kit into pages, with these `data-` attributes.
    pub inject: Option<Vec<(String, String)>>,
    /// Where the edge serves its own health and metrics.
    pub health_listener: Option<TcpListener>,
}

impl Settings {
    /// A server on plain HTTP is taken for one's own app, which expects its public name.
    pub fn new(upstream: BaseUrl, hop: &str) -> Self {
        let mut labels = Record::default();
        labels.set_text(firstink_core::Field::Hop, hop);
        let timeout = Duration::from_secs(600);
        Self {
            keeps_host: !upstream.is_https(),
            upstream,
            labels,
            matches: Vec::new(),
            dialect: None,
            timeout,
            inject: None,
            health_listener: None,
        }
    }
}

/// What all connections share.
struct Edge {
    settings: Settings,
    collector: Collector,
    outbox: Outbox,
    lifetime: Lifetime,
    model_routes: watch::ModelRoutes,
    health: health::Health,
}

/// Serves until `lifetime` is drained. Beacons are relayed to `collector`, and records go to `outbox`. Call it within a Tokio runtime.
///
/// Each thread has its own connections on both sides, so that no chunk waits for another thread to wake.
pub fn start(
    listener: TcpListener,
    mut settings: Settings,
    collector: Collector,
    outbox: Outbox,
    lifetime: Lifetime,
) -> io::Result<()> {
    let health_listener = settings.health_listener.take();
    let edge = Arc::new(Edge {
        settings,
        collector,
        outbox,
        lifetime,
        model_routes: Default::default(),
        health: health::Health::new(),
    });
    if let Some(listener) = health_listener {
        tokio::spawn(health::serve_health(listener, edge.clone()));
    }
    for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
        let (edge, listener, upstream) = (
            edge.clone(),
            listener.try_clone()?,
            upstream::Upstream::new(&edge.settings.upstream)?,
        );
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let serving = serve(
            listener,
            edge.lifetime.clone(),
            Protocols::Http1,
            move |request| proxy::handle(edge.clone(), upstream.clone(), request),
        );
        thread::Builder::new().name("edge".into()).spawn(move || {
            if let Err(error) = runtime.block_on(serving) {
                tracing::error!(%error, "a thread of the edge cannot serve");
            }
        })?;
    }
    Ok(())
}

fn whole(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(Error::from).boxed_unsync()
}

/// The edge's own error, in the shape that clients of models expect.
fn refusal(status: StatusCode, kind: &str, message: &str) -> Response<Body> {
    let mut response = Response::new(whole(
        serde_json::json!({"error": {"type": kind, "message": message}}).to_string(),
    ));
    *response.status_mut() = status;
    response.headers_mut().insert(
        header::CONTENT_TYPE,
        header::HeaderValue::from_static("application/json"),
    );
    response
}
