//! A server's own series for Prometheus.

use prometheus::core::Collector;
use prometheus::{
    Gauge, GaugeVec, Histogram, HistogramOpts, IntCounterVec, Opts, Registry, TextEncoder,
};

/// The content type of [`Series::text`].
pub const PROMETHEUS_TEXT: &str = "text/plain; version=0.0.4; charset=utf-8";

/// A registry of series. Their names are constants of the program, so adding one with a faulty name panics.
pub struct Series(Registry);

impl Series {
    /// The name of every series will start with `prefix` and `_`.
    pub fn with_prefix(prefix: &str) -> Self {
        Self(Registry::new_custom(Some(prefix.into()), None).expect("the prefix is valid"))
    }

    /// Counters that appear with their first count.
    pub fn counters(&self, name: &str, help: &str, labels: &[&str]) -> IntCounterVec {
        self.add(IntCounterVec::new(Opts::new(name, help), labels))
    }

    /// One counter for each value of a label. Prometheus misses the first rise of one that it has not seen at zero.
    pub fn counters_from_zero(
        &self,
        name: &str,
        help: &str,
        (label, values): (&str, &[&str]),
    ) -> IntCounterVec {
        let counters = self.counters(name, help, &[label]);
        for value in values {
            counters.with_label_values(&[value]);
        }
        counters
    }

    /// A gauge without labels.
    pub fn gauge(&self, name: &str, help: &str) -> Gauge {
        self.add(Gauge::new(name, help))
    }

    /// Gauges that appear with their first value.
    pub fn gauges(&self, name: &str, help: &str, labels: &[&str]) -> GaugeVec {
        self.add(GaugeVec::new(Opts::new(name, help), labels))
    }

    /// A histogram without labels.
    pub fn histogram(&self, name: &str, help: &str, bounds: &[f64]) -> Histogram {
        let options = HistogramOpts::new(name, help).buckets(bounds.into());
        self.add(Histogram::with_opts(options))
    }

    /// All series, in Prometheus's text format.
    pub fn text(&self) -> String {
        let text = TextEncoder::new().encode_to_string(&self.0.gather());
        text.expect("gathering leaves out the empty series")
    }

    fn add<T: Collector + Clone + 'static>(&self, series: prometheus::Result<T>) -> T {
        let series = series.expect("the names are valid");
        let added = self.0.register(Box::new(series.clone()));
        added.expect("no name is used twice");
        series
    }
}
