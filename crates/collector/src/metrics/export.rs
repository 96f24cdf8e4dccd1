//! The histograms as OTLP over HTTP, in protobuf and cumulative, so that a lost export loses nothing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::meters::{Histogram, INSTRUMENTS, Meters};
use firstink_analysis::Vantage;
use firstink_net::BaseUrl;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::metrics::v1 as otlp;
use opentelemetry_proto::tonic::resource::v1::Resource;
use prost::Message;
use tokio::time::sleep;

use super::{Counts, now_ms};
use crate::otlp::sending::{Receiver, attribute, scope};

pub async fn keep_sending(counts: Arc<Counts>, url: BaseUrl, every: Duration) {
    let receiver = match Receiver::new(url) {
        Ok(receiver) => receiver,
        Err(error) => return tracing::error!(error, "no metrics are exported"),
    };
    // Several collectors must not write to the same series.
    let instance = format!("{:x}-{}", now_ms() as u64, std::process::id());
    loop {
        sleep(every).await;
        let body = request(&counts.meters(), &instance, now_ms()).encode_to_vec();
        if let Err(failure) = receiver.send("/v1/metrics", body).await {
            tracing::warn!(error = failure.cause, "cannot export the metrics");
        }
    }
}

fn request(meters: &Meters, instance: &str, now_ms: f64) -> ExportMetricsServiceRequest {
    let mut all = BTreeMap::<String, (&str, Vec<_>)>::new();
    for ((point, values), series) in meters.series() {
        let labels = meters
            .labels()
            .iter()
            .zip(values)
            .filter_map(|(label, value)| {
                let name =
                    Some(format!("firstink.{label}")).filter(|name| name != "firstink.model");
                Some(attribute(
                    name.as_deref().unwrap_or("gen_ai.response.model"),
                    value.as_ref()?,
                ))
            });
        // The conventions require the first two, and a stream does not say who provides it.
        let fixed = [
            ("gen_ai.operation.name", "chat"),
            ("gen_ai.provider.name", "_OTHER"),
            ("firstink.vantage", point.vantage.name()),
        ];
        let fixed = fixed
            .into_iter()
            .chain(point.hop.as_deref().map(|hop| ("firstink.hop", hop)));
        let attributes: Vec<_> = fixed
            .map(|(name, value)| attribute(name, value))
            .chain(labels)
            .collect();
        for (instrument, histogram) in INSTRUMENTS
            .iter()
            .zip(&series.histograms)
            .filter(|it| it.1.count() > 0.0)
        {
            let name = instrument.gen_ai[usize::from(point.vantage == Vantage::Server)];
            let name = name.map_or_else(|| format!("firstink.{}", instrument.name), str::to_owned);
            let error = instrument
                .is_of_errors
                .then(|| attribute("error.type", "_OTHER"));
            all.entry(name)
                .or_insert((instrument.help, Vec::new()))
                .1
                .push(otlp::HistogramDataPoint {
                    attributes: attributes.iter().cloned().chain(error).collect(),
                    start_time_unix_nano: series.since_ms as u64 * 1_000_000,
                    time_unix_nano: now_ms as u64 * 1_000_000,
                    ..data_point(histogram)
                });
        }
    }
    let metric = |(name, (help, data_points)): (String, (&str, _))| {
        let histogram = otlp::Histogram {
            data_points,
            aggregation_temporality: otlp::AggregationTemporality::Cumulative.into(),
        };
        let data = Some(otlp::metric::Data::Histogram(histogram));
        otlp::Metric {
            name,
            description: help.into(),
            unit: "s".into(),
            data,
            ..Default::default()
        }
    };
    let scoped = otlp::ScopeMetrics {
        scope: Some(scope()),
        metrics: all.into_iter().map(metric).collect(),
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
