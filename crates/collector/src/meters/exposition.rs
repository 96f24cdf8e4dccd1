//! The counts in Prometheus's text format.

use std::fmt::{self, Display, Formatter};

use firstink_core::Outcome;

use super::{Histogram, INSTRUMENTS, Key, Meters, TOKENS, Tally, prometheus_name};

impl Display for Meters {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.labels.iter().map(prometheus_name).collect();
        let series: Vec<_> = self
            .series()
            .map(|(key, series)| (labels(key, &names), series))
            .collect();
        head(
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
        head(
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
            head(f, &name, "histogram", instrument.help)?;
            series.iter().try_for_each(|(labels, series)| {
                histogram(f, &name, labels, &series.histograms[index])
            })?;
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
        head(
            f,
            "prediction_ratio",
            "histogram",
            "The first token's time over predicted_ms.",
        )?;
        all.iter().try_for_each(|(labels, (ratios, _))| {
            histogram(f, "prediction_ratio", labels, ratios)
        })?;
        head(
            f,
            "prediction_records_total",
            "counter",
            "The records behind that, unweighted.",
        )?;
        all.iter().try_for_each(|(labels, (_, weigher))| {
            let n = weigher.records();
            writeln!(f, "firstink_prediction_records_total{{{labels}}} {n}")
        })
    }

    fn write_slos(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut counter = |name: &str, help: &str, count: fn(&Tally) -> f64| {
            head(f, name, "counter", help)?;
            let mut all = self.tallies.iter();
            all.try_for_each(|(key, tally)| {
                writeln!(
                    f,
                    "firstink_{name}{{{}}} {}",
                    labels(key, &["surface"]),
                    count(tally)
                )
            })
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

fn head(f: &mut Formatter<'_>, name: &str, kind: &str, help: &str) -> fmt::Result {
    writeln!(
        f,
        "# HELP firstink_{name} {help}\n# TYPE firstink_{name} {kind}"
    )
}

/// One that is empty is left out, as no edge has a paint.
fn histogram(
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
    for (bound, count) in bounds.zip(histogram.running_counts()) {
        writeln!(
            f,
            "firstink_{name}_bucket{{{labels},le=\"{bound}\"}} {count}"
        )?;
    }
    writeln!(f, "firstink_{name}_sum{{{labels}}} {}", histogram.sum)?;
    writeln!(f, "firstink_{name}_count{{{labels}}} {}", histogram.count())
}

fn labels((point, values): &Key, names: &[impl AsRef<str>]) -> String {
    let own = names
        .iter()
        .map(AsRef::as_ref)
        .zip(values.iter().map(Option::as_deref));
    let all = [
        ("vantage", Some(point.vantage.name())),
        ("hop", point.hop.as_deref()),
    ]
    .into_iter()
    .chain(own);
    let escaped = |value: &str| {
        value
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('\n', "\\n")
    };
    all.filter_map(|(name, value)| Some(format!("{name}=\"{}\"", escaped(value?))))
        .collect::<Vec<_>>()
        .join(",")
}
