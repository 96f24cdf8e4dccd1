//! The HTTP service: it takes records, answers queries, and serves the kit and the app.

mod access;
mod arrivals;
mod config;
mod dashboard;
mod error;
mod export;
mod files;
mod health;
mod ingest;
mod meters;
mod metrics;
mod otlp;
mod queries;
mod sign_on;
mod trace_viewer;
mod upkeep;
mod votes;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
pub use config::{Config, Limits};
use error::Refusal;
use firstink_store::Store;
pub use meters::{grafana_dashboard, prometheus_rules};
pub use metrics::Metrics;
pub use otlp::forward::Forwarding;
pub use sign_on::SignOn;
use tokio::sync::Semaphore;
pub use upkeep::open_store;

/// What all requests share.
struct Collector {
    config: Config,
    /// It can be reached from other machines.
    is_public: bool,
    store: Arc<Store>,
    writer: ingest::Writer,
    counts: Arc<metrics::Counts>,
    /// Pages and servers have their own allowances, so that no page can crowd a server out.
    pages: ingest::Intake,
    servers: ingest::Intake,
    traces: otlp::traces::Traces,
    arrivals: arrivals::Arrivals,
    health: Arc<health::Health>,
    readiness: Arc<health::Readiness>,
    survey: health::Survey,
    query_slots: Arc<Semaphore>,
    export_slots: Arc<Semaphore>,
}

type Shared = axum::extract::State<Arc<Collector>>;

/// A running collector.
pub struct Service(Arc<Collector>);

impl Service {
    /// Starts its work in the background. `config` must have passed [`Config::check`] with the same
    /// `is_on_loopback`. Call it within a Tokio runtime.
    pub fn start(store: Store, config: Config, is_on_loopback: bool) -> Self {
        let store = Arc::new(store);
        let is_public = config.is_public(is_on_loopback);
        if let Some(age) = config.retention {
            tokio::spawn(upkeep::delete_old(store.clone(), age));
        }
        let health = Arc::new(health::Health::new(metrics::now_ms()));
        let readiness = health::Readiness::new(store.clone());
        upkeep::keep_joining(store.clone(), health.clone());
        let counts = metrics::Counts::start(&config, store.clone());
        let observers = ingest::Observers {
            counts: counts.clone(),
            health: health.clone(),
            readiness: readiness.clone(),
        };
        let collector = Arc::new(Collector {
            writer: ingest::Writer::start(store.clone(), observers),
            counts,
            pages: ingest::Intake::for_pages(&config, is_public),
            servers: ingest::Intake::for_servers(&config),
            traces: Default::default(),
            arrivals: Default::default(),
            query_slots: Arc::new(Semaphore::new(queries::AT_ONCE)),
            export_slots: Arc::new(Semaphore::new(export::AT_ONCE)),
            health,
            readiness,
            survey: Default::default(),
            config,
            is_public,
            store,
        });
        tokio::spawn(otlp::traces::keep_looking_up(collector.clone()));
        tokio::spawn(otlp::handover::keep_taking_over(collector.clone()));
        Self(collector)
    }

    /// Its routes, and `more` for loopback pages.
    pub fn router(&self, more: Router) -> Router {
        router(self.0.clone(), more)
    }

    /// Stores what it holds only in memory. Call it once the last request has been answered.
    pub async fn stop(self) {
        otlp::handover::hand_over(&self.0).await;
    }
}

fn router(collector: Arc<Collector>, more: Router) -> Router {
    let pages = Router::new().route(
        "/v1/beacon",
        post(ingest::beacon).options(access::preflight),
    );
    let voters = Router::new().route("/app/votes", post(votes::take));
    let servers = Router::new()
        .route("/v1/records", post(ingest::records))
        .route("/v1/traces", post(otlp::over_http))
        .route(otlp::grpc::EXPORT_PATH, post(otlp::grpc::export));
    let people = Router::new()
        .route("/v1/report", get(queries::report))
        .route("/v1/patience", get(queries::patience))
        .route("/v1/diagnosis", get(queries::diagnosis))
        .route("/v1/slowest", get(queries::slowest))
        .route("/v1/check", get(queries::check))
        .route("/v1/slos", get(queries::slos))
        .route("/v1/estimate", get(queries::estimate))
        .route("/v1/export", get(export::export))
        .route("/metrics", get(metrics::scrape))
        .route("/v1/requests/{*id}", get(queries::request))
        .route("/app/votes", get(votes::list))
        .merge(dashboard::router());
    Router::new()
        .merge(pages.route_layer(from_fn_with_state(collector.clone(), access::pages)))
        .merge(voters.route_layer(from_fn_with_state(collector.clone(), access::voters)))
        .merge(servers.route_layer(from_fn_with_state(collector.clone(), access::servers)))
        .merge(people.route_layer(from_fn_with_state(collector.clone(), access::people)))
        .with_state(collector.clone())
        .merge(more.layer(axum::middleware::from_fn(access::loopback_pages)))
        .merge(files::router())
        .layer(from_fn_with_state(collector.clone(), access::host))
        .layer(from_fn_with_state(collector.clone(), arrivals::count))
        .layer(axum::middleware::from_fn(otlp::grpc::translate_refusal))
        // A load balancer asks by address.
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(health::readyz).with_state(collector))
}
