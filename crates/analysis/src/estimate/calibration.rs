//! What a router predicted against what came.

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::MIN_N;
use crate::report::group;
use crate::request::View;
use crate::sample::rounded;
use crate::{Figures, Metric};

/// Between these, observed over predicted is close.
pub const CLOSE: [f64; 2] = [0.8, 1.2];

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

pub fn prediction_ratio(view: View) -> Option<f64> {
    let observed = [Field::FirstTokenMs, Field::ServerFirstTokenMs]
        .into_iter()
        .find_map(|it| Metric::from_field(it).of(view));
    Some(observed? / view.number(Field::PredictedMs).filter(|&ms| ms > 0.0)?)
}

pub fn by_model(views: &[View]) -> Vec<Calibration> {
    let calibration = |(model, views): (Option<&str>, Vec<View>)| {
        let ratios: Vec<_> = views
            .iter()
            .filter_map(|&view| Some((prediction_ratio(view)?, view.weight())))
            .collect();
        let close: f64 = ratios
            .iter()
            .filter(|(ratio, _)| (CLOSE[0]..=CLOSE[1]).contains(ratio))
            .map(|it| it.1)
            .sum();
        let close = rounded(close / ratios.iter().map(|(_, weight)| weight).sum::<f64>());
        let Figures {
            n,
            p50: ratio,
            p50_low: ratio_low,
            p50_high: ratio_high,
            ..
        } = Figures::default().with(ratios);
        let drift = n >= MIN_N
            && ratio_low
                .zip(ratio_high)
                .is_some_and(|(low, high)| low > CLOSE[1] || high < CLOSE[0]);
        (n > 0).then(|| Calibration {
            model: model.map(str::to_owned),
            n,
            ratio,
            ratio_low,
            ratio_high,
            close,
            drift,
        })
    };
    group(views, |view| view.text(Field::Model))
        .into_iter()
        .filter_map(calibration)
        .collect()
}
