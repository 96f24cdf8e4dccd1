//! How one group's figures differ from another's.

use serde::{Deserialize, Serialize};

use super::clusters::Dependence;
use super::figures::Figures;
use super::sample::{Interval, rounded};

/// How a row's median and its rate of giving up differ from another row's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// The other row's value of the label that is compared.
    pub against: Option<String>,
    /// This row's median minus the other row's, if both are known.
    pub p50: Option<f64>,
    /// The lower end of a 95% interval for `p50`. Each row needs six values for it.
    pub p50_low: Option<f64>,
    /// The upper end of that interval. If many people gave up, an interval may have only one end.
    pub p50_high: Option<f64>,
    /// This row's rate of giving up minus the other row's.
    pub gave_up_rate: Option<f64>,
    /// The lower end of a 95% interval for `gave_up_rate`.
    pub gave_up_rate_low: Option<f64>,
    /// The upper end of that interval.
    pub gave_up_rate_high: Option<f64>,
}

impl Change {
    /// `None` if there are neither two medians nor a give-up to compare.
    pub(crate) fn between(
        (own, own_visits): (&Figures, &Dependence),
        (base, base_visits): (&Figures, &Dependence),
    ) -> Option<Self> {
        let medians = own.p50.zip(base.p50);
        if medians.is_none() && own.gave_up + base.gave_up == 0 {
            return None;
        }
        let [p50_low, p50_high] = difference_interval(
            FigureWithInterval::median(own),
            FigureWithInterval::median(base),
            own_visits.median.correlation(&base_visits.median),
        );
        let [gave_up_rate_low, gave_up_rate_high] = difference_interval(
            FigureWithInterval::gave_up_rate(own),
            FigureWithInterval::gave_up_rate(base),
            own_visits.gave_up.correlation(&base_visits.gave_up),
        );
        let difference = |(own, base): (f64, f64)| rounded(own - base);
        let are_known = !own.is_lower_bound("p50") && !base.is_lower_bound("p50");
        Some(Self {
            against: None,
            p50: medians.filter(|_| are_known).map(difference),
            p50_low,
            p50_high,
            gave_up_rate: own.gave_up_rate.zip(base.gave_up_rate).map(difference),
            gave_up_rate_low,
            gave_up_rate_high,
        })
    }

    /// Compares two groups whose requests are independent of each other.
    pub fn of_independent(own: &Figures, base: &Figures) -> Option<Self> {
        let none = Dependence::default();
        Self::between((own, &none), (base, &none))
    }

    /// Whether the interval for the medians' difference leaves out zero.
    pub fn is_clear(&self) -> bool {
        leaves_out_zero([self.p50_low, self.p50_high])
    }

    /// Whether the interval for the difference in the rates of giving up leaves out zero.
    pub fn is_giving_up_clear(&self) -> bool {
        leaves_out_zero([self.gave_up_rate_low, self.gave_up_rate_high])
    }
}

fn leaves_out_zero([low, high]: Interval) -> bool {
    low.is_some_and(|low| low > 0.0) || high.is_some_and(|high| high < 0.0)
}

/// A figure with the ends of its own interval.
#[derive(Clone, Copy)]
struct FigureWithInterval {
    value: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
}

impl FigureWithInterval {
    fn median(figures: &Figures) -> Self {
        Self {
            value: figures.p50,
            low: figures.p50_low,
            high: figures.p50_high,
        }
    }

    fn gave_up_rate(figures: &Figures) -> Self {
        Self {
            value: figures.gave_up_rate,
            low: figures.gave_up_rate_low,
            high: figures.gave_up_rate_high,
        }
    }
}

/// Adds the two intervals in quadrature. Each side is added separately, because they may be
/// asymmetric.
/// This is the method of variance estimates recovery; for two rates it gives Newcombe's interval.
fn difference_interval(
    own: FigureWithInterval,
    base: FigureWithInterval,
    correlation: f64,
) -> Interval {
    let lower_end = |first: FigureWithInterval, second: FigureWithInterval| {
        let down = first.value? - first.low?;
        let up = second.high? - second.value?;
        let reach = (down * down + up * up - 2.0 * correlation * down * up).sqrt();
        Some(first.value? - second.value? - reach)
    };
    [
        lower_end(own, base).map(rounded),
        lower_end(base, own).map(|end| rounded(-end)),
    ]
}
