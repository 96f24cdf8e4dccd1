//! The histograms as OTLP over HTTP, in protobuf and cumulative, so that a lost export loses nothing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use firstink_analysis::Vantage;
use firstink_analysis::meters::{Histogram, INSTRUMENTS, Meters};
use firstink_net::{BaseUrl, Collector};
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::common::v1::{AnyValue, InstrumentationScope, KeyValue, any_value};
use opentelemetry_proto::tonic::metrics::v1 as otlp;
use opentelemetry_proto::tonic::resource::v1::Resource;
use prost::Message;
use tokio::time::sleep;

use super::{Counts, now_ms};

const HEADERS: &str = "OTEL_EXPORTER_OTLP_HEADERS";

pub async fn keep_sending(counts: Arc<Counts>, url: BaseUrl, every: Duration) {
    let (receiver, headers) = match (
        Collector::new(url, None),
        headers(&std::env::var(HEADERS).unwrap_or_default()),
    ) {
        (Ok(receiver), Some(headers)) => (receiver, headers),
        (Err(error), _) => return tracing::error!(%error, "no metrics are exported"),
        (_, None) => {
            return tracing::error!(
                "no metrics are exported: {HEADERS} must be NAME=VALUE,NAME=VALUE"
            );
        }
    };
    // Several collectors must not write to the same series.
    let instance = format!("{:x}-{}", now_ms() as u64, std::process::id());
    loop {
        sleep(every).await;
        let body = request(&counts.meters(), &instance, now_ms()).encode_to_vec();
        match receiver
            .post("/v1/metrics", headers.clone(), body.into())
            .await
        {
            Ok(reply) if reply.status().is_success() => {}
            Ok(reply) => tracing::warn!(
                status = reply.status().as_u16(),
                "the OTLP receiver refused the metrics"
            ),
            Err(error) => tracing::warn!(%error, "cannot export the metrics"),
        }
    }
}

fn headers(list: &str) -> Option<HeaderMap> {
    let header = |item: &str| {
        let (name, value) = item.split_once('=')?;
        let value: Vec<_> = percent_encoding::percent_decode_str(value.trim()).collect();
        Some((
            HeaderName::try_from(name.trim()).ok()?,
            HeaderValue::try_from(value).ok()?,
        ))
    };
    let protobuf = Some((
        CONTENT_TYPE,
        HeaderValue::from_static("application/x-protobuf"),
    ));
    list.split(',')
        .filter(|item| !item.trim().is_empty())
        .map(header)
        .chain([protobuf])
        .collect()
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
    let scope = InstrumentationScope {
        name: "firstink".into(),
        version: env!("CARGO_PKG_VERSION").into(),
        ..Default::default()
    };
    let scoped = otlp::ScopeMetrics {
        scope: Some(scope),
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

fn attribute(name: &str, value: &str) -> KeyValue {
    let value = Some(AnyValue {
        value: Some(any_value::Value::StringValue(value.into())),
    });
    KeyValue {
        key: name.into(),
        value,
        ..Default::default()
    }
}
