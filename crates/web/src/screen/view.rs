//! What a person saw of one answer.

use std::rc::Rc;

use firstink_core::{Channel, Field, Outcome, Record};

use super::follower::Follower;
use super::page::{Presentation, Target};
use super::question::Question;
use super::reactions::{AnswerPlace, Reactions};
use crate::browser::{document, is_hidden, now};
use crate::turn::TextVisibility;

/// After a person has left the conversation, text that takes this long to show was waiting for their return.
const AWAY_LAG_MS: f64 = 250.0;

/// Where titles and suggestions show.
const PERIPHERY: &str =
    "nav,aside,header,button,[class*=title i],[id*=title i],[class*=sidebar i],[class*=suggest i]";

const PAUSES: [Field; 4] = [
    Field::LastPaintMs,
    Field::PaintGapMaxMs,
    Field::FreezeMaxMs,
    Field::PaintStarvedMs,
];

pub struct View {
    pub reasoning: Follower,
    pub content: Follower,
    /// Where the answer is looked for, or `None` for the whole page.
    pub target: Option<Target>,
    pub shift_px: Option<f64>,
    /// When the person began to wait.
    pub(super) asked_at: f64,
    pub(super) presentation: Option<Presentation>,
    question: Option<Rc<Question>>,
    /// When the module arrived.
    ready_at: f64,
    is_peripheral: bool,
    is_hidden: bool,
    pub first_hidden_at: Option<f64>,
}

impl View {
    pub fn new(
        target: Option<Target>,
        question: Option<Rc<Question>>,
        asked_at: f64,
        ready_at: f64,
    ) -> Self {
        let mut view = Self {
            reasoning: Follower::default(),
            content: Follower::default(),
            target,
            shift_px: None,
            asked_at,
            presentation: None,
            question,
            ready_at,
            is_peripheral: false,
            is_hidden: false,
            first_hidden_at: None,
        };
        view.set_hidden(is_hidden());
        if document().is_none() {
            view.stop("no_document");
        }
        view
    }

    #[inline]
    pub fn arrive(&mut self, channel: Channel, at: f64, text: &str) {
        let follower = match channel {
            Channel::Content => &mut self.content,
            Channel::Reasoning => &mut self.reasoning,
        };
        follower.arrive(at, text);
        if (at < self.ready_at || self.is_hidden) && follower.is_waiting() {
            follower.stop(if self.is_hidden { "hidden" } else { "late" });
        }
    }

    /// Forgets the text so far, which was not the answer after all.
    pub fn restart(&mut self) {
        for follower in [&mut self.reasoning, &mut self.content] {
            let stopped_by = follower.stopped_by;
            *follower = Follower::default();
            follower.stopped_by = stopped_by;
        }
    }

    /// Treats the text so far as reasoning. The answer is yet to come.
    pub fn turn_content_into_reasoning(&mut self) {
        self.reasoning = std::mem::take(&mut self.content);
        self.content.stopped_by = self.reasoning.stopped_by;
        self.presentation = None;
    }

    /// Stops following text that waits while the page is hidden. A hidden page paints nothing, so it
    /// would report a wait of minutes when it is shown again.
    pub fn set_hidden(&mut self, is_hidden: bool) {
        self.is_hidden = is_hidden;
        if is_hidden {
            self.first_hidden_at.get_or_insert_with(now);
            for follower in [&mut self.reasoning, &mut self.content] {
                if follower.is_waiting() {
                    follower.stop("hidden");
                }
            }
        }
    }

    /// Stops following the answer. The fields that are then unknown are missing for this reason.
    pub fn stop(&mut self, reason: &'static str) {
        self.reasoning.stop(reason);
        self.content.stop(reason);
    }

    pub fn visibility(&self) -> TextVisibility {
        if self.content.is_found() {
            TextVisibility::Seen
        } else if self.content.is_waiting() && self.left_at().is_none() {
            TextVisibility::Unseen
        } else {
            TextVisibility::Unknown
        }
    }

    /// Whether text has arrived that the page does not show yet.
    pub fn is_waiting(&self) -> bool {
        self.content.is_waiting() || self.reasoning.is_waiting()
    }

    /// Whether the text showed beside the conversation.
    pub fn is_peripheral(&self) -> bool {
        self.is_peripheral
    }

    /// Whether text has appeared since a time, or is about to.
    pub fn is_changing(&self, since: f64) -> bool {
        let is_changing = |text: &Follower| {
            text.paints.last_at.is_some_and(|at| at >= since)
                || text.is_painting()
                || text.is_fading_in(since)
        };
        is_changing(&self.content) || is_changing(&self.reasoning)
    }

    #[inline]
    pub fn wants_frame(&self, now: f64) -> bool {
        self.content.wants_frame(now) || self.reasoning.wants_frame(now)
    }

    /// Notes whether the answer's text, which has just been found, lies beside the conversation.
    pub(super) fn note_place(&mut self) {
        if let (Some(question), Some(location)) = (&self.question, &self.content.location) {
            self.is_peripheral = question.is_in_region(&location.node, PERIPHERY);
        }
    }

    /// Adds the paint times to a record, which must already have its arrival times and `lead_ms`.
    pub fn write_to(&self, record: &mut Record, start_at: f64, reactions: Option<&Reactions>) {
        let presented_at = self.presentation.as_ref().and_then(Presentation::at);
        let reasoning = FirstPaint {
            text: &self.reasoning,
            at: self.reasoning.paints.first_at,
            arrival: Field::FirstReasoningMs,
            paint: Field::FirstReasoningPaintMs,
        };
        let content = FirstPaint {
            text: &self.content,
            at: presented_at.or(self.content.paints.first_at),
            arrival: Field::FirstContentMs,
            paint: Field::FirstPaintMs,
        };
        self.write_first_paint_to(record, start_at, reasoning);
        self.write_first_paint_to(record, start_at, content);
        if let Some(paint_ms) = record.number(Field::FirstPaintMs) {
            let lead_ms = record.number(Field::LeadMs).unwrap_or(0.0);
            let method = match presented_at {
                Some(_) => "element_timing",
                None => super::frames::method(),
            };
            record.measure(Field::WaitMs, Some(lead_ms + paint_ms));
            record.set_text(Field::PaintMethod, method);
            record.measure(Field::ShiftPx, self.shift_px);
            self.write_pauses_to(record, start_at);
        }
        if let Some(reactions) = reactions {
            self.write_feedback_to(record, start_at, reactions);
        }
    }

    fn left_at(&self) -> Option<f64> {
        self.question.as_ref()?.left_at.get()
    }

    /// Whether the person was in another conversation before text showed, after waiting for `lag_ms`.
    fn was_away_before(&self, shown_at: f64, lag_ms: f64) -> bool {
        let is_before = |at: Option<f64>| at.is_some_and(|at| at < shown_at);
        let returned_at = self.question.as_ref().and_then(|it| it.returned_at.get());
        is_before(returned_at) || (is_before(self.left_at()) && lag_ms > AWAY_LAG_MS)
    }

    fn write_first_paint_to(&self, record: &mut Record, start_at: f64, first: FirstPaint) {
        let Some(arrival_ms) = record.number(first.arrival) else {
            return;
        };
        match first.at {
            Some(at) if self.was_away_before(at, at - start_at - arrival_ms) => {
                record.set_missing(first.paint, "elsewhere");
            }
            // Element Timing rounds to 4 ms, but nothing is painted before it has arrived.
            Some(at) => record.measure(first.paint, Some((at - start_at).max(arrival_ms))),
            None => {
                let reason = match first.text.stopped_by {
                    Some(reason) => reason,
                    None if self.left_at().is_some() => "elsewhere",
                    None => "not_shown",
                };
                record.set_missing(first.paint, reason);
            }
        }
    }

    fn write_pauses_to(&self, record: &mut Record, start_at: f64) {
        let content = &self.content;
        let paints = &content.paints;
        let is_completed = record.outcome() == Some(Outcome::Completed);
        let is_cut_by_leaving = self.left_at().is_some() && content.is_waiting();
        let was_away = is_cut_by_leaving
            || self.was_away_before(paints.longest_freeze_ended_at, paints.freeze_max_ms);
        let is_lost = is_completed && content.is_mostly_unseen() && !content.is_drawn_as_cards;
        let reason = match content.stopped_by {
            Some(reason) => Some(reason),
            None if was_away => Some("elsewhere"),
            None if is_lost => Some("partly_shown"),
            None => None,
        };
        if let Some(reason) = reason {
            for &field in &PAUSES {
                record.set_missing(field, reason);
            }
            return;
        }
        let cut_off_ms = record.number(Field::TotalMs).filter(|_| !is_completed);
        paints.write_to(record, start_at, cut_off_ms.map(|ms| start_at + ms));
        if content.is_drawn_as_cards {
            // Most of the JSON is never meant to show, so it cannot be said to wait.
            record.set_missing(Field::FreezeMaxMs, "partly_shown");
            record.set_missing(Field::PaintStarvedMs, "partly_shown");
        }
    }

    /// Adds `first_feedback_ms`. The first text of the reasoning or the answer counts as feedback too.
    fn write_feedback_to(&self, record: &mut Record, start_at: f64, reactions: &Reactions) {
        let lead_ms = record.number(Field::LeadMs);
        // The extra 0.1 ms allows for the rounding of `lead_ms`.
        let since = start_at - lead_ms.unwrap_or(0.0) + 0.1;
        if since < reactions.watched_since {
            let reason = if since < self.ready_at {
                "late"
            } else {
                "not_watched"
            };
            record.set_missing(Field::FirstFeedbackMs, reason);
            return;
        }
        let place = AnswerPlace {
            target: self.target.as_ref(),
            locations: [
                self.reasoning.location.as_ref(),
                self.content.location.as_ref(),
            ],
            was_asked_for: lead_ms.is_some(),
        };
        let candidates = [
            reactions.first(&place, since).map(|at| at - start_at),
            record.number(Field::FirstReasoningPaintMs),
            record.number(Field::FirstPaintMs),
        ];
        let first_ms = candidates.into_iter().flatten().reduce(f64::min);
        let is_before = |at: f64| first_ms.is_none_or(|ms| at < start_at + ms);
        if self.first_hidden_at.is_some_and(is_before) {
            record.set_missing(Field::FirstFeedbackMs, "hidden");
        } else if self.left_at().is_some_and(is_before) {
            record.set_missing(Field::FirstFeedbackMs, "elsewhere");
        } else {
            record.measure(Field::FirstFeedbackMs, first_ms);
        }
    }
}

/// When a text first showed, with the fields that hold its arrival and its first paint.
struct FirstPaint<'a> {
    text: &'a Follower,
    at: Option<f64>,
    arrival: Field,
    paint: Field,
}
