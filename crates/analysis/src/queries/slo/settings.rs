//! An SLO as the settings give it.

use std::collections::BTreeMap;

use firstink_core::Field;
use serde::Deserialize;

use super::alerts::{self, Alert};
use crate::model::cells::Cells;
use crate::model::metric::Metric;
use crate::model::point::{Vantage, VantagePoint};
use crate::model::time::parse_duration;
use crate::queries::limit::Limit;

/// An `abandoned` record may yet be replaced by its final one, so it counts only this long after it came.
pub const ABANDONED_GRACE_MS: f64 = 5.0 * 60_000.0;

/// The share that must be within the threshold, unless an SLO names another.
pub(crate) const DEFAULT_TARGET: f64 = 0.95;

/// Each surface's name with its SLO.
pub type Slos = BTreeMap<String, Slo>;

/// A table `[slo.SURFACE]` of the settings.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
#[non_exhaustive]
pub struct Slo {
    /// What is judged.
    pub metric: Metric,
    /// Above this a request is a breach.
    pub threshold_ms: f64,
    /// The share of requests that must be no breach.
    pub target: f64,
    /// The period that it holds for, as it was written.
    pub window: String,
    /// The length of the window.
    pub window_ms: f64,
    /// Whose records are judged, if not the outermost ones.
    pub vantage: Option<Vantage>,
    /// Which edge, log or service that is.
    pub hop: Option<String>,
}

/// An SLO as it is written in the settings. This is a stored format, so keys may be added but never
/// removed.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    metric: Option<String>,
    threshold_ms: f64,
    target: Option<f64>,
    window: Option<String>,
    vantage: Option<Vantage>,
    hop: Option<String>,
}

impl TryFrom<Written> for Slo {
    type Error = String;

    fn try_from(settings: Written) -> Result<Self, String> {
        let metric_name = settings.metric.as_deref().unwrap_or("wait_ms");
        let metric = metric_name
            .parse::<Metric>()
            .map_err(|error| error.to_string())?;
        let threshold_ms = settings.threshold_ms;
        let target = settings.target.unwrap_or(DEFAULT_TARGET);
        let window = settings.window.unwrap_or_else(|| "30d".into());
        let window_ms = parse_duration(&window)?.as_secs_f64() * 1000.0;
        if !metric.is_time() || metric.is_of_turns() {
            return Err(format!(
                "an SLO's metric is a duration of one request, such as first_paint_ms, and not {metric}"
            ));
        }
        if !(threshold_ms > 0.0 && threshold_ms.is_finite()) {
            return Err("an SLO's threshold_ms must be above 0".into());
        }
        if !(target > 0.0 && target < 1.0) {
            return Err("an SLO's target is a share between 0 and 1, such as 0.99 for 99%".into());
        }
        if window_ms < alerts::HOUR_MS {
            return Err("an SLO's window must be 1h or longer".into());
        }
        let slo = Self {
            metric,
            threshold_ms,
            target,
            window,
            window_ms,
            vantage: settings.vantage,
            hop: settings.hop,
        };
        if slo
            .vantage
            .is_some_and(|vantage| !slo.is_measured_at(vantage))
        {
            return Err(format!(
                "only a browser measures {metric}; name another metric, such as first_content_ms"
            ));
        }
        Ok(slo)
    }
}

impl Slo {
    /// Its alerts, the most urgent first.
    pub fn alerts(&self) -> impl Iterator<Item = Alert> {
        alerts::for_window(self.window_ms, self.target)
    }

    /// Whether one request breaches it. `None` if the request says nothing either way.
    pub fn is_breached_by(&self, row: &impl Cells) -> Option<bool> {
        let judgement = self.limit().judge_one(self.metric.observe(row))?;
        Some(self.limit().is_breach(judgement))
    }

    /// Whether a record from there can have its metric.
    pub(crate) fn is_measured_at(&self, vantage: Vantage) -> bool {
        vantage == Vantage::Browser || self.only_vantage() != Some(Vantage::Browser)
    }

    pub(crate) fn limit(&self) -> Limit {
        Limit::at_most(self.metric, self.threshold_ms)
    }

    /// Whether records from there are counted as they arrive. Where the metric cannot be had, only
    /// the errors would count.
    pub fn is_metered_at(&self, point: &VantagePoint) -> bool {
        match (self.vantage.or(self.only_vantage()), &self.hop) {
            (vantage, Some(_)) => {
                self.hop == point.hop && vantage.is_none_or(|vantage| vantage == point.vantage)
            }
            (Some(Vantage::Server), None) => {
                point.vantage == Vantage::Server && point.hop.is_none()
            }
            (Some(vantage), None) => vantage == point.vantage,
            (None, None) => point.vantage <= Vantage::Edge,
        }
    }

    /// The one vantage point that measures its metric, if others do not.
    fn only_vantage(&self) -> Option<Vantage> {
        use Field::{
            BlockedMs, FirstDecodeMs, FirstFeedbackMs, FlushMs, FreezeMaxMs, KvReadyMs, LeadMs,
            PrefillMs, QueueMs, ServerFirstTokenMs, TokenizeMs, WaitMs,
        };
        match self.metric.field()? {
            LeadMs | FirstFeedbackMs | WaitMs | FreezeMaxMs | BlockedMs => Some(Vantage::Browser),
            field if field.name().contains("paint") => Some(Vantage::Browser),
            ServerFirstTokenMs | QueueMs | TokenizeMs | PrefillMs | KvReadyMs | FirstDecodeMs
            | FlushMs => Some(Vantage::Server),
            _ => None,
        }
    }
}
