//! Running counts of the records that arrive, for Prometheus and OTLP. Each record counts by itself,
//! with its own labels, since the others of its request may come later or never.

mod exposition;
mod grafana;
mod histogram;
mod instruments;
mod rules;
#[cfg(test)]
mod tests;
mod weigher;

use std::collections::BTreeMap;

use firstink_analysis::table::Column;
use firstink_analysis::{
    Cells, Dimension, Request, Slos, Vantage, VantagePoint, View, holds_only_spans,
    is_intermediary, start_ms,
};
use firstink_core::{Field, Outcome, Record};
pub use grafana::grafana_dashboard;
pub use histogram::Histogram;
use instruments::SECONDS_BUCKETS;
pub use instruments::{INSTRUMENTS, Instrument};
pub use rules::prometheus_rules;
use weigher::Weigher;

/// A record that ended longer ago is history, as from an import, and would make a false peak.
const RECENT_MS: f64 = 3_600_000.0;

/// What stands for every label of the records for which there is no room.
pub const OTHER: &str = "(other)";

const RATIO_BUCKETS: &[f64] = &[0.25, 0.5, 0.8, 1.0, 1.2, 2.0, 4.0];

/// No value adds more to a sum, since one record could otherwise decide every mean from then on.
const MAX_SECONDS: f64 = 3_600.0;
const MAX_RATIO: f64 = 100.0;
const MAX_TOKENS: f64 = 10_000_000.0;

/// The token counts that are summed, each with its word.
const TOKENS: [(Field, &str); 3] = [
    (Field::InputTokens, "input"),
    (Field::CachedTokens, "cached"),
    (Field::OutputTokens, "output"),
];

/// A vantage point, and a value or none for each label.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub point: VantagePoint,
    pub values: Vec<Option<String>>,
}

impl Key {
    fn with_one_label(point: &VantagePoint, value: Option<&str>) -> Self {
        Self {
            point: point.clone(),
            values: vec![value.map(str::to_owned)],
        }
    }
}

/// All counts since the start.
#[derive(Clone)]
pub struct Meters {
    labels: Vec<Dimension>,
    max_label_sets: usize,
    slos: Slos,
    series: BTreeMap<Key, (Series, Weigher<Request>)>,
    /// These are kept by model alone, whatever the labels are, because the rule for drift needs that.
    predictions: BTreeMap<Key, (Histogram, Weigher<f64>)>,
    /// These are kept by surface. They need no bound: the settings name the surfaces, and only servers name hops.
    slo_counts: BTreeMap<Key, SloCounts>,
}

/// The requests that an SLO has judged.
#[derive(Clone, Default)]
struct SloCounts {
    requests: f64,
    breaches: f64,
    /// Each item says whether its request was a breach.
    weigher: Weigher<bool>,
}

impl SloCounts {
    fn add(&mut self, is_breach: bool, weight: f64) {
        self.weigher
            .weigh(&is_breach, weight, |&is_breach, weight| {
                self.requests += weight;
                if is_breach {
                    self.breaches += weight;
                }
            });
    }
}

/// The counts of the records that have the same labels.
#[derive(Clone)]
pub struct Series {
    /// When the first was counted, in Unix ms.
    pub since_ms: f64,
    /// One for each of [`INSTRUMENTS`].
    pub histograms: Vec<Histogram>,
    last_seen_ms: f64,
    outcomes: [f64; Outcome::ALL.len()],
    tokens: [f64; TOKENS.len()],
}

impl Meters {
    /// At most `max_label_sets` sets of values of `labels` are kept apart.
    pub fn new(labels: &[Dimension], max_label_sets: usize, slos: &Slos) -> Self {
        // Prometheus misses the first rise of a counter that it has not seen at zero.
        let mut slo_counts = BTreeMap::new();
        for (surface, slo) in slos {
            let point = VantagePoint::new(slo.vantage.unwrap_or(Vantage::Browser), slo.hop.clone());
            if slo.is_metered_at(&point) {
                slo_counts.insert(
                    Key::with_one_label(&point, Some(surface)),
                    SloCounts::default(),
                );
            }
        }
        Self {
            labels: labels.into(),
            max_label_sets,
            slos: slos.clone(),
            series: BTreeMap::new(),
            predictions: BTreeMap::new(),
            slo_counts,
        }
    }

    /// Counts a record at the inverse of its sample rate, as far as a [`Weigher`] believes that rate.
    pub fn count(&mut self, record: Record, now_ms: f64) {
        if holds_only_spans(&record) {
            return;
        }
        let end_ms = start_ms(&record).map(|ms| ms + record.number(Field::TotalMs).unwrap_or(0.0));
        let request = Request::alone(record);
        let view = View::outermost(&request);
        if end_ms.is_some_and(|ms| now_ms - ms > RECENT_MS) || view.is_warm_up() {
            return;
        }
        self.count_for_slo(&request);
        if is_intermediary(view.record()) {
            return;
        }
        self.count_prediction(&request);
        self.count_in_series(&request, now_ms);
    }

    fn count_for_slo(&mut self, request: &Request) {
        let Some(surface) = request.label(Field::Surface) else {
            return;
        };
        let Some(slo) = self.slos.get(surface) else {
            return;
        };
        let view = View::outermost(request);
        let point = VantagePoint::of(view.record());
        if !slo.is_metered_at(&point) {
            return;
        }
        let key = Key::with_one_label(&point, Some(surface));
        let counts = self.slo_counts.entry(key).or_default();
        if let Some(is_breach) = slo.is_breached_by(&view) {
            counts.add(is_breach, view.weight());
        }
    }

    fn count_prediction(&mut self, request: &Request) {
        let view = View::outermost(request);
        let Some(ratio) = view.prediction_ratio() else {
            return;
        };
        let key = Key::with_one_label(
            &VantagePoint::of(view.record()),
            request.label(Field::Model),
        );
        let key = key_or_other(&self.predictions, key, self.max_label_sets);
        let (ratios, weigher) = self
            .predictions
            .entry(key)
            .or_insert_with(|| (Histogram::new(RATIO_BUCKETS), Weigher::default()));
        weigher.weigh(&ratio.min(MAX_RATIO), view.weight(), |&ratio, weight| {
            ratios.add(ratio, weight)
        });
    }

    fn count_in_series(&mut self, request: &Request, now_ms: f64) {
        let view = View::outermost(request);
        let values = self
            .labels
            .iter()
            .map(|label| label.of(&view).map(String::from));
        let key = Key {
            point: VantagePoint::of(view.record()),
            values: values.collect(),
        };
        if self.series.len() >= self.max_label_sets && !self.series.contains_key(&key) {
            // Idle series make room for the new one.
            self.series
                .retain(|_, (series, _)| now_ms - series.last_seen_ms < RECENT_MS);
        }
        let mut key = key_or_other(&self.series, key, self.max_label_sets);
        // A surface with an SLO keeps its name even among the others. The settings name those surfaces,
        // so they take little room.
        if let Some(surface) = request.label(Field::Surface)
            && self.slos.contains_key(surface)
            && let Some(index) = self.surface_index()
        {
            key.values[index] = Some(surface.to_owned());
        }
        let (series, weigher) = self
            .series
            .entry(key)
            .or_insert_with(|| (Series::new(now_ms), Weigher::default()));
        series.last_seen_ms = now_ms;
        weigher.weigh(request, view.weight(), |request, weight| {
            series.add(View::outermost(request), weight);
        });
    }

    /// Where `surface` stands among the labels.
    fn surface_index(&self) -> Option<usize> {
        self.labels
            .iter()
            .position(|label| label.to_string() == Field::Surface.name())
    }

    /// The names of the values in a key of [`Self::series`].
    pub fn labels(&self) -> &[Dimension] {
        &self.labels
    }

    /// Each set of labels with its counts.
    pub fn series(&self) -> impl Iterator<Item = (&Key, &Series)> {
        self.series.iter().map(|(key, (series, _))| (key, series))
    }
}

/// Returns `key` if it is known or there is room for it, and otherwise a key whose labels are all [`OTHER`].
fn key_or_other<T>(known: &BTreeMap<Key, T>, key: Key, max_keys: usize) -> Key {
    if known.len() < max_keys || known.contains_key(&key) {
        return key;
    }
    Key {
        point: VantagePoint::new(key.point.vantage, key.point.hop.map(|_| OTHER.into())),
        values: vec![Some(OTHER.into()); key.values.len()],
    }
}

impl Series {
    fn new(now_ms: f64) -> Self {
        let histograms = vec![Histogram::new(SECONDS_BUCKETS); INSTRUMENTS.len()];
        Self {
            since_ms: now_ms,
            histograms,
            last_seen_ms: now_ms,
            outcomes: Default::default(),
            tokens: Default::default(),
        }
    }

    fn add(&mut self, view: View, weight: f64) {
        self.outcomes[view.outcome() as usize] += weight;
        for (sum, (field, _)) in self.tokens.iter_mut().zip(TOKENS) {
            let tokens = view.number(&Column::Field(field)).unwrap_or(0.0);
            *sum += tokens.min(MAX_TOKENS) * weight;
        }
        for (histogram, instrument) in self.histograms.iter_mut().zip(INSTRUMENTS) {
            if let Some(ms) = (instrument.ms)(view) {
                histogram.add((ms / 1000.0).min(MAX_SECONDS), weight);
            }
        }
    }
}

/// The name of a label as Prometheus takes it.
pub fn prometheus_name(label: &Dimension) -> String {
    let name = label.to_string();
    name.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}
