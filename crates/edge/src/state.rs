//! What all connections of an edge share.

use firstink_net::{Collector, Outbox, Shutdown};

use crate::metrics::Metrics;
use crate::model_routes::ModelRoutes;
use crate::settings::Settings;

pub struct Edge {
    pub settings: Settings,
    pub collector: Collector,
    pub outbox: Outbox,
    pub shutdown: Shutdown,
    pub model_routes: ModelRoutes,
    pub metrics: Metrics,
}
