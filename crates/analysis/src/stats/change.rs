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
    /// This median less the other, if both are known.
    pub p50: Option<f64>,
    /// The lower end of a 95% interval for that, if each row has six values.
    pub p50_low: Option<f64>,
    /// Its upper end. Where many gave up, an interval may have only one end.
    pub p50_high: Option<f64>,
    /// This rate of giving up less the other.
    pub gave_up_rate: Option<f64>,
    /// The lower end of a 95% interval for that.
    pub gave_up_rate_low: Option<f64>,
    /// Its upper end.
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
            Estimate::median(own),
            Estimate::median(base),
            own_visits.median.correlation(&base_visits.median),
        );
        let [gave_up_rate_low, gave_up_rate_high] = difference_interval(
            Estimate::gave_up_rate(own),
            Estimate::gave_up_rate(base),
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

    /// The same for two groups of independent requests.
    pub fn of_independent(own: &Figures, base: &Figures) -> Option<Self> {
        let none = Dependence::default();
        Self::between((own, &none), (base, &none))
    }

    /// Whether the interval for the medians' difference leaves out zero.
    pub fn is_clear(&self) -> bool {
        leaves_out_zero([self.p50_low, self.p50_high])
    }

    /// Whether that for the rates of giving up does.
    pub fn is_giving_up_clear(&self) -> bool {
        leaves_out_zero([self.gave_up_rate_low, self.gave_up_rate_high])
    }
}

fn leaves_out_zero([low, high]: Interval) -> bool {
    low.is_some_and(|low| low > 0.0) || high.is_some_and(|high| high < 0.0)
}

/// A figure with the ends of its own interval.
#[derive(Clone, Copy)]
struct Estimate {
    value: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
}

impl Estimate {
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

/// The two intervals are added in quadrature, side by side, which allows for their being lopsided.
/// This is the method of variance estimates recovery; for two rates it gives Newcombe's interval.
fn difference_interval(own: Estimate, base: Estimate, correlation: f64) -> Interval {
    let lower_end = |first: Estimate, second: Estimate| {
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
