//! A reverse proxy to one upstream. It passes each read on as it comes, and times model streams on
//! the side, with the same core as the kit.

mod body;
mod decompress;
mod expect;
mod headers;
mod health;
mod host;
mod inject;
mod metrics;
mod model_routes;
mod proxy;
mod relay;
mod settings;
mod state;
mod upstream;
mod watch;

use std::net::TcpListener;
use std::sync::Arc;
use std::{io, thread};

use firstink_net::{Collector, Outbox, Protocols, Shutdown, serve};
use metrics::Metrics;
use model_routes::ModelRoutes;
pub use settings::Settings;
use state::Edge;
use tokio::runtime;
use upstream::Upstream;

/// Serves until `shutdown` is drained. Beacons are relayed to `collector`, and records go to `outbox`.
/// Call this within a Tokio runtime.
///
/// Each thread has its own connections on both sides, so that no chunk waits for another thread to wake.
pub fn start(
    listener: TcpListener,
    mut settings: Settings,
    collector: Collector,
    outbox: Outbox,
    shutdown: Shutdown,
) -> io::Result<()> {
    let health_listener = settings.health_listener.take();
    let edge = Arc::new(Edge {
        settings,
        collector,
        outbox,
        shutdown,
        model_routes: ModelRoutes::default(),
        metrics: Metrics::new(),
    });
    if let Some(listener) = health_listener {
        tokio::spawn(health::serve_health(listener, edge.clone()));
    }
    let thread_count = thread::available_parallelism().map_or(1, usize::from);
    for _ in 0..thread_count {
        spawn_worker(edge.clone(), listener.try_clone()?)?;
    }
    Ok(())
}

fn spawn_worker(edge: Arc<Edge>, listener: TcpListener) -> io::Result<()> {
    let upstream = Upstream::new(&edge.settings.upstream)?;
    let runtime = runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let shutdown = edge.shutdown.clone();
    let handle = move |request| proxy::handle(edge.clone(), upstream.clone(), request);
    let serving = serve(listener, shutdown, Protocols::Http1, handle);
    thread::Builder::new().name("edge".into()).spawn(move || {
        if let Err(error) = runtime.block_on(serving) {
            tracing::error!(%error, "a thread of the edge cannot serve");
        }
    })?;
    Ok(())
}
