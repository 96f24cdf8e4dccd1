//! What a person saw of one answer.

use firstink_core::{Channel, Field, Outcome, Record};
use wasm_bindgen::JsValue;

use super::Screen;
use super::follower::Follower;
use super::reactions::Place;
use crate::platform::js::Js;
use crate::platform::{global, is_hidden};
use crate::turn::Sight;

pub struct View {
    pub(super) reasoning: Follower,
    pub(super) content: Follower,
    /// An element or a selector; `undefined` for the whole page.
    pub(super) target: JsValue,
    pub(super) shift_px: Option<f64>,
    /// Gets the time of the first paint from Element Timing, where that applies.
    pub(super) presentation: JsValue,
    /// When the module arrived.
    pub(super) ready_at: f64,
    is_hidden: bool,
    first_hidden_at: Option<f64>,
}

impl View {
    pub fn new(target: JsValue, ready_at: f64) -> Self {
        let mut view = Self {
            reasoning: Follower::default(),
            content: Follower::default(),
            target,
            shift_px: None,
            presentation: JsValue::UNDEFINED,
            ready_at,
            is_hidden: false,
            first_hidden_at: None,
        };
        view.set_hidden(is_hidden());
        if global("document").is_undefined() {
            view.blind("no_document");
        }
        view
    }

    #[inline]
    pub fn arrive(&mut self, channel: Channel, at: f64, text: &str) {
        if text.is_empty() {
            return;
        }
        let follower = if channel == Channel::Content {
            &mut self.content
        } else {
            &mut self.reasoning
        };
        follower.arrive(at, text);
        if (at < self.ready_at || self.is_hidden) && follower.is_waiting() {
            follower.blind(if self.is_hidden { "hidden" } else { "late" });
        }
    }

    /// The text so far was no answer after all.
    pub fn restart(&mut self) {
        for follower in [&mut self.reasoning, &mut self.content] {
            let blinded_by = follower.blinded_by;
            *follower = Follower::default();
            follower.blinded_by = blinded_by;
        }
    }

    /// A hidden page paints nothing, and would report minutes when it is shown again.
    pub fn set_hidden(&mut self, is_hidden: bool) {
        self.is_hidden = is_hidden;
        if is_hidden {
            self.first_hidden_at
                .get_or_insert_with(crate::platform::now);
            for follower in [&mut self.reasoning, &mut self.content] {
                if follower.is_waiting() {
                    follower.blind("hidden");
                }
            }
        }
    }

    /// Stops following the answer. What is unknown then has this reason.
    pub fn blind(&mut self, reason: &'static str) {
        self.reasoning.blind(reason);
        self.content.blind(reason);
    }

    pub fn sight(&self) -> Sight {
        match &self.content {
            content if content.is_found() => Sight::Seen,
            content if content.is_waiting() => Sight::Unseen,
            _ => Sight::Unknown,
        }
    }

    pub fn write_to(&self, record: &mut Record, start_at: f64, screen: Option<&Screen>) {
        let presented_at = self.presentation.number("at");
        let first_paint_at = presented_at.or(self.content.shown.first_at);
        for (follower, at, arrival, paint) in [
            (
                &self.reasoning,
                self.reasoning.shown.first_at,
                Field::FirstReasoningMs,
                Field::FirstReasoningPaintMs,
            ),
            (
                &self.content,
                first_paint_at,
                Field::FirstContentMs,
                Field::FirstPaintMs,
            ),
        ] {
            match (at, record.number(arrival)) {
                // Element Timing rounds to 4 ms, but nothing is painted before it has arrived.
                (Some(at), arrival_ms) => {
                    record.measure(paint, Some((at - start_at).max(arrival_ms.unwrap_or(0.0))))
                }
                (None, Some(_)) => {
                    record.set_missing(paint, follower.blinded_by.unwrap_or("not_shown"))
                }
                (None, None) => {}
            }
        }
        if first_paint_at.is_some() {
            record.set_text(
                Field::PaintMethod,
                if presented_at.is_some() {
                    "element_timing"
                } else {
                    super::frames::method()
                },
            );
            record.measure(Field::ShiftPx, self.shift_px);
            self.write_pauses_to(record, start_at);
        }
        if let Some(screen) = screen {
            self.write_feedback_to(record, start_at, screen);
        }
    }

    fn write_pauses_to(&self, record: &mut Record, start_at: f64) {
        let is_completed = record.outcome() == Some(Outcome::Completed);
        let is_lost = is_completed && self.content.is_mostly_unseen();
        if let Some(reason) = self
            .content
            .blinded_by
            .or(is_lost.then_some("partly_shown"))
        {
            return [
                Field::LastPaintMs,
                Field::PaintGapMaxMs,
                Field::FreezeMaxMs,
                Field::PaintStarvedMs,
            ]
            .into_iter()
            .for_each(|field| record.set_missing(field, reason));
        }
        let cut_off_at = record
            .number(Field::TotalMs)
            .filter(|_| !is_completed)
            .map(|ms| start_at + ms);
        self.content.shown.write_to(record, start_at, cut_off_at);
        // The two may come from different methods.
        let [first_ms, last_ms] =
            [Field::FirstPaintMs, Field::LastPaintMs].map(|field| record.number(field));
        record.measure(
            Field::LastPaintMs,
            first_ms
                .zip(last_ms)
                .map(|(first_ms, last_ms)| first_ms.max(last_ms)),
        );
    }

    /// Text in the answer's place is a reaction too.
    fn write_feedback_to(&self, record: &mut Record, start_at: f64, screen: &Screen) {
        let lead_ms = record.number(Field::LeadMs);
        // `lead_ms` is rounded.
        let since = start_at - lead_ms.unwrap_or(0.0) + 0.1;
        let texts = [&self.reasoning, &self.content];
        let place = Place {
            target: &self.target,
            texts,
            was_asked_for: lead_ms.is_some(),
        };
        let reaction_ms = screen
            .reactions
            .first(&place, since)
            .map(|at| at - start_at);
        let text_ms =
            [Field::FirstReasoningPaintMs, Field::FirstPaintMs].map(|field| record.number(field));
        let first_ms = text_ms
            .into_iter()
            .chain([reaction_ms])
            .flatten()
            .reduce(f64::min);
        if since < screen.watched_since {
            record.set_missing(
                Field::FirstFeedbackMs,
                if since < self.ready_at {
                    "late"
                } else {
                    "not_watched"
                },
            );
        } else if self
            .first_hidden_at
            .is_some_and(|at| first_ms.is_none_or(|ms| at < start_at + ms))
        {
            record.set_missing(Field::FirstFeedbackMs, "hidden");
        } else {
            record.measure(Field::FirstFeedbackMs, first_ms);
        }
    }
}
