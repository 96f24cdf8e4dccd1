//! The histograms as OTLP over HTTP, in protobuf and cumulative, so that a lost export loses nothing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use firstink_analysis::Vantage;
use firstink_net::BaseUrl;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::metrics::v1 as otlp;
use opentelemetry_proto::tonic::resource::v1::Resource;
use prost::Message;
use tokio::time::sleep;

use super::counts::Counts;
use crate::clock::now_ms;
use crate::meters::{Histogram, INSTRUMENTS, Instrument, Key, Meters};
use crate::otlp::sending::{Receiver, attribute, scope};

pub async fn keep_sending(counts: Arc<Counts>, url: BaseUrl, interval: Duration) {
    let receiver = match Receiver::new(url) {
        Ok(receiver) => receiver,
        Err(error) => {
            tracing::error!(error, "no metrics are exported");
            return;
        }
    };
    // Several collectors must not write to the same series.
    let instance = format!("{:x}-{}", now_ms() as u64, std::process::id());
    loop {
        sleep(interval).await;
        let body = request(&counts.meters(), &instance, now_ms()).encode_to_vec();
        if let Err(failure) = receiver.send("/v1/metrics", body).await {
            tracing::warn!(error = failure.cause, "cannot export the metrics");
        }
    }
}

fn request(meters: &Meters, instance: &str, now_ms: f64) -> ExportMetricsServiceRequest {
    let scoped = otlp::ScopeMetrics {
        scope: Some(scope()),
        metrics: metrics(meters, now_ms),
        ..Default::default()
    };
    let attributes = vec![
        attribute("service.name", "firstink"),
        attribute("service.instance.id", instance),
    ];
    let resource = Some(Resource {
        attributes,
        ..Default::default()
    });
    let resource_metrics = vec![otlp::ResourceMetrics {
        resource,
        scope_metrics: vec![scoped],
        ..Default::default()
    }];
    ExportMetricsServiceRequest { resource_metrics }
}

/// Returns one metric for each name, sorted by that name. Two instruments may share a name.
fn metrics(meters: &Meters, now_ms: f64) -> Vec<otlp::Metric> {
    let mut by_name = BTreeMap::<String, (&str, Vec<_>)>::new();
    for (key, series) in meters.series() {
        let attributes = attributes(meters, key);
        for (instrument, histogram) in INSTRUMENTS.iter().zip(&series.histograms) {
            if histogram.count() == 0.0 {
                continue;
            }
            let mut attributes = attributes.clone();
            if instrument.is_of_errors {
                attributes.push(attribute("error.type", "_OTHER"));
            }
            let name = metric_name(instrument, key.point.vantage);
            let (_, data_points) = by_name.entry(name).or_insert((instrument.help, Vec::new()));
            data_points.push(otlp::HistogramDataPoint {
                attributes,
                start_time_unix_nano: series.since_ms as u64 * 1_000_000,
                time_unix_nano: now_ms as u64 * 1_000_000,
                ..data_point(histogram)
            });
        }
    }
    by_name
        .into_iter()
        .map(|(name, (help, data_points))| metric(name, help, data_points))
        .collect()
}

fn metric(name: String, help: &str, data_points: Vec<otlp::HistogramDataPoint>) -> otlp::Metric {
    let histogram = otlp::Histogram {
        data_points,
        aggregation_temporality: otlp::AggregationTemporality::Cumulative.into(),
    };
    otlp::Metric {
        name,
        description: help.into(),
        unit: "s".into(),
        data: Some(otlp::metric::Data::Histogram(histogram)),
        ..Default::default()
    }
}

fn metric_name(instrument: &Instrument, vantage: Vantage) -> String {
    let conventional = match vantage {
        Vantage::Server => instrument.gen_ai_server,
        _ => instrument.gen_ai_client,
    };
    match conventional {
        Some(name) => name.to_owned(),
        None => format!("firstink.{}", instrument.name),
    }
}

fn attributes(meters: &Meters, key: &Key) -> Vec<KeyValue> {
    // The conventions require the first two, and a stream does not say who provides it.
    let mut attributes = vec![
        attribute("gen_ai.operation.name", "chat"),
        attribute("gen_ai.provider.name", "_OTHER"),
        attribute("firstink.vantage", key.point.vantage.name()),
    ];
    if let Some(hop) = key.point.hop.as_deref() {
        attributes.push(attribute("firstink.hop", hop));
    }
    for (label, value) in meters.labels().iter().zip(&key.values) {
        let Some(value) = value else { continue };
        let name = match label.to_string().as_str() {
            "model" => "gen_ai.response.model".to_owned(),
            label => format!("firstink.{label}"),
        };
        attributes.push(attribute(&name, value));
    }
    attributes
}

/// OTLP counts in whole numbers. Rounding each bucket by itself keeps every one from falling.
fn data_point(histogram: &Histogram) -> otlp::HistogramDataPoint {
    let bucket_counts: Vec<_> = histogram
        .counts
        .iter()
        .map(|count| count.round() as u64)
        .collect();
    otlp::HistogramDataPoint {
        count: bucket_counts.iter().sum(),
        sum: Some(histogram.sum),
        explicit_bounds: histogram.bounds.into(),
        bucket_counts,
        ..Default::default()
    }
}
