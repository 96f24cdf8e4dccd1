//! How the collector itself is doing: `/readyz`, and its own series in `/metrics`.

mod readiness;
mod series;
mod survey;

pub use readiness::{Readiness, readyz};
pub use series::{Health, Rejection};
pub use survey::Survey;

use crate::Collector;
use crate::metrics::now_ms;

/// In Prometheus's text format.
pub async fn scrape(collector: &Collector) -> String {
    let health = &collector.health;
    collector.survey.refresh(&collector.store, health).await;
    let is_ready = collector.readiness.is_ready().await;
    health.ready.set(f64::from(u8::from(is_ready)));
    for (sender, intake) in [("pages", &collector.pages), ("servers", &collector.servers)] {
        let backlog = health.backlog_bytes.with_label_values(&[sender]);
        backlog.set(intake.backlog_bytes() as f64);
    }
    health.text(now_ms())
}
