//! What a router predicted against what came.

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::kind::MIN_N_FOR_ESTIMATE;
use crate::model::column::{Column, Derived};
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::GroupKey;
use crate::queries::scope::Scope;
use crate::stats::distribution::Distribution;
use crate::stats::figures::Figures;
use crate::stats::sample::rounded;
use crate::table::aggregate::{Aggregation, Measure};

/// Between these, observed over predicted is close.
pub const CLOSE_TO_PREDICTION: [f64; 2] = [0.8, 1.2];

/// How well `predicted_ms` foretold one model's first tokens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The label.
    pub model: Option<String>,
    /// The requests that have both.
    pub n: usize,
    /// The median of observed over predicted.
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

/// The ratios of one model.
#[derive(Default)]
struct Ratios {
    all: Distribution,
    close_weight: f64,
}

pub fn by_model(scope: &Scope) -> Result<Vec<Calibration>, QueryError> {
    let ratio = Column::Derived(Derived::PredictionRatio);
    let [low, high] = CLOSE_TO_PREDICTION;
    let aggregation = Aggregation {
        keys: vec![
            GroupKey::Label(Column::Field(Field::Model)),
            GroupKey::Band(ratio.clone(), vec![low, high.next_up()]),
        ],
        measure: Some(Measure {
            value: ratio.clone(),
            stand_in: None,
            precision: scope.precision,
        }),
    };
    let predicted = scope.narrowed([Filter::has_number(ratio)]);
    let mut models = Vec::<(_, Ratios)>::new();
    for (key, rows) in scope
        .table
        .aggregate(&predicted.filters, &[aggregation])?
        .remove(0)
        .0
    {
        let model = key[0].label().map(str::to_owned);
        // The groups of one model follow each other.
        if models.last().is_none_or(|(last, _)| *last != model) {
            models.push((model, Ratios::default()));
        }
        let last = models.len() - 1;
        let (_, ratios) = &mut models[last];
        ratios.all.merge(&rows.values);
        if key[1].index() == Some(1) {
            ratios.close_weight += rows.values.count().weight;
        }
    }
    Ok(models.into_iter().map(calibration).collect())
}

fn calibration((model, ratios): (Option<String>, Ratios)) -> Calibration {
    let figures = Figures::of(&ratios.all);
    let [least, most] = CLOSE_TO_PREDICTION;
    let interval = figures.p50_low.zip(figures.p50_high);
    let is_off = interval.is_some_and(|(low, high)| low > most || high < least);
    Calibration {
        model,
        n: figures.n,
        ratio: figures.p50,
        ratio_low: figures.p50_low,
        ratio_high: figures.p50_high,
        close: rounded(ratios.close_weight / ratios.all.count().weight),
        drift: figures.n >= MIN_N_FOR_ESTIMATE && is_off,
    }
}
