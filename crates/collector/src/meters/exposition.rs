//! The counts in Prometheus's text format.

use std::fmt::{self, Display, Formatter};

use firstink_core::Outcome;

use super::{Histogram, INSTRUMENTS, Key, Meters, SloCounts, TOKENS, prometheus_name};

impl Display for Meters {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.labels.iter().map(prometheus_name).collect();
        let series: Vec<_> = self
            .series()
            .map(|(key, series)| (labels(key, &names), series))
            .collect();
        write_header(
            f,
            "requests_total",
            "counter",
            "Requests by their outcome, with sampling allowed for.",
        )?;
        for (labels, series) in &series {
            for (outcome, count) in Outcome::ALL.iter().zip(series.outcomes) {
                writeln!(
                    f,
                    "firstink_requests_total{{{labels},outcome=\"{}\"}} {count}",
                    outcome.name()
                )?;
            }
        }
        write_header(
            f,
            "tokens_total",
            "counter",
            "Tokens of those requests. Input includes cached.",
        )?;
        for (labels, series) in &series {
            for ((_, kind), count) in TOKENS.iter().zip(series.tokens) {
                writeln!(
                    f,
                    "firstink_tokens_total{{{labels},kind=\"{kind}\"}} {count}"
                )?;
            }
        }
        for (index, instrument) in INSTRUMENTS.iter().enumerate() {
            let name = format!("{}_seconds", instrument.name);
            write_header(f, &name, "histogram", instrument.help)?;
            for (labels, series) in &series {
                write_histogram(f, &name, labels, &series.histograms[index])?;
            }
        }
        self.write_predictions(f)?;
        self.write_slos(f)
    }
}

impl Meters {
    fn write_predictions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let all: Vec<_> = self
            .predictions
            .iter()
            .map(|(key, counts)| (labels(key, &["model"]), counts))
            .collect();
        write_header(
            f,
            "prediction_ratio",
            "histogram",
            "The first token's time over predicted_ms.",
        )?;
        for (labels, (ratios, _)) in &all {
            write_histogram(f, "prediction_ratio", labels, ratios)?;
        }
        write_header(
            f,
            "prediction_records_total",
            "counter",
            "The records behind that, unweighted.",
        )?;
        for (labels, (_, weigher)) in &all {
            let count = weigher.records();
            writeln!(f, "firstink_prediction_records_total{{{labels}}} {count}")?;
        }
        Ok(())
    }

    fn write_slos(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut counter = |name: &str, help: &str, count: fn(&SloCounts) -> f64| {
            write_header(f, name, "counter", help)?;
            for (key, counts) in &self.slo_counts {
                let labels = labels(key, &["surface"]);
                writeln!(f, "firstink_{name}{{{labels}}} {}", count(counts))?;
            }
            Ok(())
        };
        counter(
            "slo_requests_total",
            "Requests that an SLO judged, with sampling allowed for.",
            |it| it.requests,
        )?;
        counter(
            "slo_breaches_total",
            "Those that failed, were late, or were given up late.",
            |it| it.breaches,
        )?;
        counter(
            "slo_records_total",
            "The records behind those requests, unweighted.",
            |it| it.weigher.records() as f64,
        )
    }
}

fn write_header(f: &mut Formatter<'_>, name: &str, kind: &str, help: &str) -> fmt::Result {
    writeln!(
        f,
        "# HELP firstink_{name} {help}\n# TYPE firstink_{name} {kind}"
    )
}

/// An empty histogram is left out. An edge, for example, never has a paint to count.
fn write_histogram(
    f: &mut Formatter<'_>,
    name: &str,
    labels: &str,
    histogram: &Histogram,
) -> fmt::Result {
    if histogram.count() == 0.0 {
        return Ok(());
    }
    let bounds = histogram
        .bounds
        .iter()
        .map(f64::to_string)
        .chain(["+Inf".into()]);
    for (bound, count) in bounds.zip(histogram.cumulative_counts()) {
        writeln!(
            f,
            "firstink_{name}_bucket{{{labels},le=\"{bound}\"}} {count}"
        )?;
    }
    writeln!(f, "firstink_{name}_sum{{{labels}}} {}", histogram.sum)?;
    writeln!(f, "firstink_{name}_count{{{labels}}} {}", histogram.count())
}

/// Writes a key as `name="value",…`. `names` has one name for each of the key's values.
fn labels(key: &Key, names: &[impl AsRef<str>]) -> String {
    let mut pairs = vec![label_pair("vantage", key.point.vantage.name())];
    if let Some(hop) = key.point.hop.as_deref() {
        pairs.push(label_pair("hop", hop));
    }
    for (name, value) in names.iter().zip(&key.values) {
        if let Some(value) = value {
            pairs.push(label_pair(name.as_ref(), value));
        }
    }
    pairs.join(",")
}

fn label_pair(name: &str, value: &str) -> String {
    let escaped = value
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n");
    format!("{name}=\"{escaped}\"")
}
