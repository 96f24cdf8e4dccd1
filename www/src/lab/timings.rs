//! The real answers that are offered for a replay, and the patience of the people who got them.

use firstink_analysis::dashboard::{self, Reason, Reply, Timing};
use firstink_analysis::{CurvePoint, Vantage};
use firstink_formats::FileText;
use firstink_www::read_token;
use js_sys::Date;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::setup::Replay;
use crate::analyst::{self, Chosen};
use crate::http::{self, Failure};
use crate::tab::kept;
use crate::words::count;

#[derive(Clone, Copy)]
pub enum Origin {
    Collector,
    SimulatedWeek,
}

impl Origin {
    pub fn route(self) -> &'static str {
        match self {
            Self::Collector => "app/timings",
            Self::SimulatedWeek => "demo/week/timings",
        }
    }

    /// The label of the button that loads these answers.
    pub fn invitation(self) -> &'static str {
        match self {
            Self::Collector => "From this collector",
            Self::SimulatedWeek => "From the simulated week",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Collector => "the collector's last 7 days",
            Self::SimulatedWeek => "the simulated week",
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    /// Where the answers are from.
    pub title: String,
    pub choices: Vec<Choice>,
    patience: Vec<CurvePoint>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Choice {
    pub reason: String,
    /// When the answer was asked for, its variant, and where it was measured.
    pub details: String,
    pub replay: Replay,
}

#[derive(Clone, Copy)]
pub struct Timings {
    pub offer: RwSignal<Option<Offer>>,
}

pub fn use_timings() -> Timings {
    Timings {
        offer: kept("timings", None),
    }
}

impl Timings {
    /// Offers the answers of a collector. The error is a whole sentence, for the page to show.
    pub async fn load(self, origin: Origin) -> Result<(), String> {
        let url = format!("{}?since=7d", origin.route());
        let json = http::get(&url, &read_token::get()).await;
        let json = json.map_err(|failure| match failure {
            Failure::NeedsToken => "Give the dashboard a read token first, in this tab.".into(),
            Failure::Other(cause) => format!("Nothing was loaded: {cause}."),
        })?;
        let timings =
            timings_in(&json).ok_or("The collector has been updated. Reload this page.")?;
        let offer = Offer::of(origin.name(), timings)
            .map_err(|_| format!("No answer in {} can be replayed.", origin.name()))?;
        self.offer.try_set(Some(offer));
        Ok(())
    }

    /// Offers the answers in a file, and returns a report of how many can be replayed.
    pub async fn read_file(self, name: String, file: FileText<'static>) -> Result<String, String> {
        let Chosen {
            timings,
            left_out,
            first_cause,
        } = analyst::choose(file).await?;
        let offer = Offer::of(&name, timings).map_err(|refusal| {
            let cause = refusal.or(first_cause.clone());
            cause.unwrap_or_else(|| "it holds no record".into())
        })?;
        let mut report = format!("{} to replay.", offer.choices.len());
        if let Some(cause) = first_cause {
            report += &format!(" {left_out} left out ({cause}).");
        }
        self.offer.try_set(Some(offer));
        Ok(report)
    }

    pub fn first_replay(self) -> Option<Replay> {
        let offer = self.offer.try_get_untracked()??;
        Some(offer.choices.first()?.replay.clone())
    }

    /// The share of people who have given up after `ms`, such as "12%". It is `None` without a
    /// patience curve.
    pub fn share_gone_by(self, ms: f64) -> Option<String> {
        share_gone_by(&self.offer.read().as_ref()?.patience, ms)
    }
}

fn timings_in(json: &str) -> Option<dashboard::Timings> {
    let reply: Reply = serde_json::from_str(json).ok()?;
    serde_json::from_str(reply.figures?.get()).ok()
}

impl Offer {
    /// Fails if nothing can be offered. The error is the reason for which the last answer was
    /// refused, or `None` if there was no answer.
    fn of(source: &str, timings: dashboard::Timings) -> Result<Self, Option<String>> {
        let mut choices = Vec::new();
        let mut refusal = None;
        for timing in timings.answers {
            match Choice::of(timing) {
                Ok(choice) => choices.push(choice),
                Err(cause) => refusal = Some(cause),
            }
        }
        if choices.is_empty() {
            return Err(refusal);
        }
        let requests = count(timings.requests, "request", "requests");
        Ok(Self {
            title: format!("Of {requests} in {source}:"),
            choices,
            patience: timings.patience,
        })
    }
}

impl Choice {
    fn of(timing: Timing) -> Result<Self, String> {
        let reasons: Vec<_> = timing.reasons.into_iter().map(reason_words).collect();
        let mut details = Vec::new();
        details.extend(timing.start_ms.and_then(format_utc));
        details.extend(timing.variant.map(|variant| format!("variant {variant}")));
        details.push(match Vantage::of(&timing.record) {
            Vantage::Browser => "in a browser".into(),
            other => format!("at the {}, not in a browser", other.name()),
        });
        Ok(Self {
            reason: match &reasons[..] {
                [] => "An answer".into(),
                reasons => reasons.join(" · "),
            },
            details: details.join(", "),
            replay: Replay::try_from(timing.record)?,
        })
    }
}

fn reason_words(reason: Reason) -> &'static str {
    match reason {
        Reason::Median => "p50",
        Reason::P95 => "p95",
        Reason::Slowest => "Slowest",
        Reason::LongestStall => "Longest stall",
        Reason::LatestGiveUp => "Latest give-up",
    }
}

/// Writes a Unix time like `2026-01-31 09:00 UTC`.
fn format_utc(ms: f64) -> Option<String> {
    let iso = Date::new(&ms.into()).to_json().as_string()?;
    let up_to_minutes = iso.get(.."2026-01-31T09:00".len())?;
    Some(format!("{} UTC", up_to_minutes.replace('T', " ")))
}

/// Between two points of the curve, people are taken to leave evenly. Past its end, only a lower bound is known.
fn share_gone_by(curve: &[CurvePoint], ms: f64) -> Option<String> {
    let next = curve.partition_point(|point| point.ms <= ms);
    let before = curve.get(next.checked_sub(1)?)?;
    let percent = |still_waiting: f64| format!("{:.0}%", (1.0 - still_waiting) * 100.0);
    let Some(after) = curve.get(next) else {
        return Some(format!("at least {}", percent(before.still_waiting)));
    };
    let part = (ms - before.ms) / (after.ms - before.ms);
    let fall = before.still_waiting - after.still_waiting;
    Some(percent(before.still_waiting - part * fall))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_share_lies_between_two_points_and_is_a_bound_past_the_last() {
        let point = |ms, share| json!({"ms": ms, "still_waiting": share, "low": 0, "high": 1});
        let curve = json!([point(0, 1.0), point(1000, 0.9), point(2000, 0.5)]);
        let curve: Vec<CurvePoint> = serde_json::from_value(curve).unwrap();
        assert_eq!(share_gone_by(&curve, 1500.0).unwrap(), "30%");
        assert_eq!(share_gone_by(&curve, 9000.0).unwrap(), "at least 50%");
        assert_eq!(share_gone_by(&[], 1500.0), None);
    }
}
