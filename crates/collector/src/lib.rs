//! The HTTP service: it takes records, answers queries, and serves the kit and the app.
//!
//! `routes` holds the handlers, and `state` what they share. A record passes the limits in `ingest`, is stored
//! by `pipeline`, and is then counted in `metrics`. Spans are first decoded in `otlp`.

mod arrivals;
mod clock;
mod config;
mod error;
mod forwarded;
mod health;
mod ingest;
mod log_throttle;
mod meters;
mod metrics;
mod open_store;
mod otlp;
mod pipeline;
mod routes;
mod service;
mod state;
mod upkeep;

pub use config::{Config, Forwarding, Limits, Listening, Metrics, SignOn};
pub use meters::{grafana_dashboard, prometheus_rules};
pub use open_store::open_store;
pub use service::Service;
