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
    Cells, Dimension, Point, Request, Slos, Vantage, View, holds_only_spans, is_on_the_way,
    start_ms,
};
use firstink_core::{Field, Outcome, Record};
pub use grafana::grafana_dashboard;
pub use histogram::Histogram;
pub use instruments::INSTRUMENTS;
use instruments::SECONDS;
pub use rules::prometheus_rules;
use weigher::Weigher;

/// A record that ended longer ago is history, as from an import, and would make a false peak.
const RECENT_MS: f64 = 3_600_000.0;

/// What stands for every label of the records for which there is no room.
pub const OTHER: &str = "(other)";

const RATIOS: &[f64] = &[0.25, 0.5, 0.8, 1.0, 1.2, 2.0, 4.0];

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
pub type Key = (Point, Vec<Option<String>>);

/// All counts since the start.
#[derive(Clone)]
pub struct Meters {
    labels: Vec<Dimension>,
    most: usize,
    slos: Slos,
    series: BTreeMap<Key, (Series, Weigher<Request>)>,
    /// By model alone, whatever the labels are, because the rule for drift needs that.
    predictions: BTreeMap<Key, (Histogram, Weigher<f64>)>,
    /// By surface. These need no bound: the settings name the surfaces, and only servers name hops.
    tallies: BTreeMap<Key, Tally>,
}

/// The requests that an SLO has judged.
#[derive(Clone, Default)]
struct Tally {
    requests: f64,
    breaches: f64,
    /// Takes whether a request is a breach.
    weigher: Weigher<bool>,
}

impl Tally {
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
    seen_ms: f64,
    outcomes: [f64; Outcome::ALL.len()],
    tokens: [f64; TOKENS.len()],
}

impl Meters {
    /// At most `most` sets of values of `labels` are kept apart.
    pub fn new(labels: &[Dimension], most: usize, slos: &Slos) -> Self {
        // Prometheus misses the first rise of a counter that it has not seen at zero.
        let at_zero = slos.iter().filter_map(|(surface, slo)| {
            let point = Point::new(slo.vantage.unwrap_or(Vantage::Browser), slo.hop.clone());
            slo.is_metered_at(&point)
                .then(|| ((point, vec![Some(surface.clone())]), Tally::default()))
        });
        let (series, predictions, tallies) = (BTreeMap::new(), BTreeMap::new(), at_zero.collect());
        Self {
            labels: labels.into(),
            most,
            slos: slos.clone(),
            series,
            predictions,
            tallies,
        }
    }

    /// Counts a record at the inverse of its sample rate, as far as that is believed.
    pub fn count(&mut self, record: Record, now_ms: f64) {
        if holds_only_spans(&record) {
            return;
        }
        let end_ms = start_ms(&record).map(|ms| ms + record.number(Field::TotalMs).unwrap_or(0.0));
        let request = Request::alone(record);
        let view = View::outermost(&request);
        let point = Point::of(view.record());
        if end_ms.is_some_and(|ms| now_ms - ms > RECENT_MS) || view.is_warm_up() {
            return;
        }
        let slo = request
            .label(Field::Surface)
            .and_then(|surface| self.slos.get_key_value(surface));
        if let Some((surface, slo)) = slo.filter(|(_, slo)| slo.is_metered_at(&point)) {
            let key = (point.clone(), vec![Some(surface.clone())]);
            let tally = self.tallies.entry(key).or_default();
            if let Some(is_breach) = slo.is_breached_by(&view) {
                tally.add(is_breach, view.weight());
            }
        }
        if is_on_the_way(view.record()) {
            return;
        }
        if let Some(ratio) = view.prediction_ratio() {
            let key = (
                point.clone(),
                vec![request.label(Field::Model).map(str::to_owned)],
            );
            let key = bounded(&self.predictions, key, self.most);
            let (ratios, weigher) = self
                .predictions
                .entry(key)
                .or_insert_with(|| (Histogram::new(RATIOS), Weigher::default()));
            weigher.weigh(&ratio.min(MAX_RATIO), view.weight(), |&ratio, weight| {
                ratios.add(ratio, weight)
            });
        }
        let key = (
            point,
            self.labels
                .iter()
                .map(|label| label.of(&view).map(String::from))
                .collect(),
        );
        if self.series.len() >= self.most && !self.series.contains_key(&key) {
            self.series
                .retain(|_, (series, _)| now_ms - series.seen_ms < RECENT_MS);
        }
        let mut key = bounded(&self.series, key, self.most);
        // The settings name the SLOs' surfaces, so keeping them takes little room.
        let surface_index = self
            .labels
            .iter()
            .position(|it| it.to_string() == Field::Surface.name());
        if let Some((index, (surface, _))) = surface_index.zip(slo) {
            key.1[index] = Some(surface.clone());
        }
        let (series, weigher) = self
            .series
            .entry(key)
            .or_insert_with(|| (Series::new(now_ms), Weigher::default()));
        series.seen_ms = now_ms;
        weigher.weigh(&request, view.weight(), |request, weight| {
            series.add(View::outermost(request), weight);
        });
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

fn bounded<T>(known: &BTreeMap<Key, T>, key: Key, most: usize) -> Key {
    if known.len() < most || known.contains_key(&key) {
        return key;
    }
    let (point, values) = key;
    let point = Point::new(point.vantage, point.hop.map(|_| OTHER.into()));
    (point, vec![Some(OTHER.into()); values.len()])
}

impl Series {
    fn new(now_ms: f64) -> Self {
        let histograms = vec![Histogram::new(SECONDS); INSTRUMENTS.len()];
        Self {
            since_ms: now_ms,
            histograms,
            seen_ms: now_ms,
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
