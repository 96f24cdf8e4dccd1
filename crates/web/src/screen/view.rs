//! What a person saw of one answer.

use std::rc::Rc;

use firstink_core::{Channel, Field, Outcome, Record};

use super::Screen;
use super::follower::Follower;
use super::page::{Presentation, Target};
use super::question::Question;
use super::reactions::Place;
use crate::browser::{document, is_hidden, now};
use crate::turn::Sight;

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
    /// `None` for the whole page.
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

    /// The text so far was no answer after all.
    pub fn restart(&mut self) {
        for follower in [&mut self.reasoning, &mut self.content] {
            let stopped_by = follower.stopped_by;
            *follower = Follower::default();
            follower.stopped_by = stopped_by;
        }
    }

    /// The text so far was reasoning, and the answer is yet to come.
    pub fn turn_content_into_reasoning(&mut self) {
        self.reasoning = std::mem::take(&mut self.content);
        self.content.stopped_by = self.reasoning.stopped_by;
        self.presentation = None;
    }

    /// A hidden page paints nothing, and would report minutes when it is shown again.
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

    /// Stops following the answer. What is unknown then has this reason.
    pub fn stop(&mut self, reason: &'static str) {
        self.reasoning.stop(reason);
        self.content.stop(reason);
    }

    pub fn sight(&self) -> Sight {
        if self.content.is_found() {
            Sight::Seen
        } else if self.content.is_waiting() && self.left_at().is_none() {
            Sight::Unseen
        } else {
            Sight::Unknown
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

    /// The answer's text has been found in this frame.
    pub(super) fn note_place(&mut self) {
        if let (Some(question), Some(spot)) = (&self.question, &self.content.spot) {
            self.is_peripheral = question.is_in_region(&spot.node, PERIPHERY);
        }
    }

    /// The record must have its arrival times and `lead_ms`.
    pub fn write_to(&self, record: &mut Record, start_at: f64, screen: Option<&Screen>) {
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
            let method = presented_at.map_or(super::frames::method(), |_| "element_timing");
            record.measure(Field::WaitMs, Some(lead_ms + paint_ms));
            record.set_text(Field::PaintMethod, method);
            record.measure(Field::ShiftPx, self.shift_px);
            self.write_pauses_to(record, start_at);
        }
        if let Some(screen) = screen {
            self.write_feedback_to(record, start_at, screen);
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
                let reason = first
                    .text
                    .stopped_by
                    .or(self.left_at().and(Some("elsewhere")));
                record.set_missing(first.paint, reason.unwrap_or("not_shown"));
            }
        }
    }

    fn write_pauses_to(&self, record: &mut Record, start_at: f64) {
        let content = &self.content;
        let paints = &content.paints;
        let is_completed = record.outcome() == Some(Outcome::Completed);
        let is_cut_by_leaving = self.left_at().is_some() && content.is_waiting();
        let was_away =
            is_cut_by_leaving || self.was_away_before(paints.thawed_at, paints.freeze_max_ms);
        let is_lost = is_completed && content.is_mostly_unseen() && !content.is_drawn_as_cards;
        let reason = content
            .stopped_by
            .or(was_away.then_some("elsewhere"))
            .or(is_lost.then_some("partly_shown"));
        if let Some(reason) = reason {
            PAUSES
                .iter()
                .for_each(|&field| record.set_missing(field, reason));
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

    /// Text in the answer's place is a reaction too.
    fn write_feedback_to(&self, record: &mut Record, start_at: f64, screen: &Screen) {
        let lead_ms = record.number(Field::LeadMs);
        // `lead_ms` is rounded.
        let since = start_at - lead_ms.unwrap_or(0.0) + 0.1;
        if since < screen.watched_since {
            let reason = if since < self.ready_at {
                "late"
            } else {
                "not_watched"
            };
            record.set_missing(Field::FirstFeedbackMs, reason);
            return;
        }
        let place = Place {
            target: self.target.as_ref(),
            spots: [self.reasoning.spot.as_ref(), self.content.spot.as_ref()],
            was_asked_for: lead_ms.is_some(),
        };
        let candidates = [
            screen
                .reactions
                .first(&place, since)
                .map(|at| at - start_at),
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

/// When a text first showed, and the fields for its arrival and for that.
struct FirstPaint<'a> {
    text: &'a Follower,
    at: Option<f64>,
    arrival: Field,
    paint: Field,
}
