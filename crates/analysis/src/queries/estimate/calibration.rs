//! Compares what a router predicted with what was observed.

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::kind::MIN_N_FOR_ESTIMATE;
use crate::model::column::{Column, Derived};
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::{GroupKey, KeyValue};
use crate::queries::scope::Scope;
use crate::stats::distribution::Distribution;
use crate::stats::figures::Figures;
use crate::stats::sample::rounded;
use crate::stats::weights::WeightCap;
use crate::table::aggregate::{Aggregation, Measure, Measured};

/// A prediction is close if the observed time divided by the predicted one lies between these.
pub const CLOSE_TO_PREDICTION: [f64; 2] = [0.8, 1.2];

/// Of the three bands that those two edges make, the middle one holds the close predictions.
const CLOSE_BAND: i64 = 1;

/// How well `predicted_ms` foretold one model's first tokens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The model.
    pub model: Option<String>,
    /// The requests that have both a prediction and a first token.
    pub n: usize,
    /// The median of the observed time divided by the predicted one.
    pub ratio: Option<f64>,
    /// The lower end of a 95% interval for it.
    pub ratio_low: Option<f64>,
    /// The upper end.
    pub ratio_high: Option<f64>,
    /// The share that came within 20% of their prediction.
    pub close: f64,
    /// Whether that whole interval is more than 20% off.
    pub drift: bool,
}

pub fn by_model(scope: &Scope) -> Result<Vec<Calibration>, QueryError> {
    let ratio = Column::Derived(Derived::PredictionRatio);
    let [low, high] = CLOSE_TO_PREDICTION;
    let aggregation = Aggregation {
        keys: vec![
            GroupKey::Label(Column::Field(Field::Model)),
            GroupKey::Band(ratio.clone(), vec![low, high.next_up()]),
            GroupKey::WEIGHT_CLASS,
        ],
        measure: Some(Measure {
            value: ratio.clone(),
            stand_in: None,
            precision: scope.precision,
        }),
    };
    let predicted = scope.narrowed([Filter::has_number(ratio)]);
    let aggregate = scope
        .table
        .aggregate(&predicted.filters, &[aggregation])?
        .remove(0);
    let groups: Vec<_> = aggregate.0.into_iter().collect();
    let models = groups.chunk_by(|a, b| a.0[0] == b.0[0]);
    Ok(models.map(calibration).collect())
}

/// Takes the groups of one model.
fn calibration(groups: &[(Vec<KeyValue>, Measured)]) -> Calibration {
    let cap = WeightCap::of(groups.iter().map(|(_, rows)| rows.values.count()));
    let mut ratios = Distribution::default();
    let mut close_weight = 0.0;
    for (key, rows) in groups {
        let count = rows.values.count();
        ratios.merge_scaled(&rows.values, cap.factor(count));
        if let [_model, band, _weight_class] = &key[..]
            && band.index() == Some(CLOSE_BAND)
        {
            close_weight += cap.apply(count).weight;
        }
    }
    let figures = Figures::of(&ratios);
    let [least, most] = CLOSE_TO_PREDICTION;
    let interval = figures.p50_low.zip(figures.p50_high);
    let is_off = interval.is_some_and(|(low, high)| low > most || high < least);
    Calibration {
        model: groups[0].0[0].label().map(str::to_owned),
        n: figures.n,
        ratio: figures.p50,
        ratio_low: figures.p50_low,
        ratio_high: figures.p50_high,
        close: rounded(close_weight / ratios.count().weight),
        drift: figures.n >= MIN_N_FOR_ESTIMATE && is_off,
    }
}
