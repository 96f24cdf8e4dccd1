//! Evaluates a search. The result is the answer that it found, or the end of a wait in which no text
//! came.

use std::rc::Rc;

use firstink_core::{Ending, Field};

use super::TurnSearch;
use crate::answer::Answer;
use crate::channels::{EndMarker, KnownChannel, KnownChannels};
use crate::connection::{Connection, Transport};
use crate::leaving;
use crate::screen::{Follower, Question, Screen, View};
use crate::search::{EndSignals, Evidence, Finding, Part, Trigger, find, frames_of};
use crate::settings::Settings;
use crate::turn::turns::Turns;
use crate::turn::{MAX_TURN_MS, TurnState};

/// How long the search waits for a first text on a page that has not acted as a chat does, and on one
/// that has. On a known channel it waits for as long as a turn may last.
const FIRST_TEXT_TIMEOUT_MS: f64 = 30_000.0;
const CHAT_FIRST_TEXT_TIMEOUT_MS: f64 = 120_000.0;

/// How long the search goes on after its record, in case the text has only paused.
const RESUME_WITHIN_MS: f64 = 30_000.0;

/// On a known channel, a text that came all at once is the answer if nothing else has come for this long.
const ONE_SHOT_MS: f64 = 10_000.0;

/// An app shows that it has the question within this long.
const FIRST_REACTION_MS: f64 = 300.0;

/// A failure stands if no retry and no text has followed it for this long.
const FAILURE_SETTLE_MS: f64 = 2_000.0;

/// A click on Stop has stopped nothing if text arrives this long after it.
const STOP_TAKES_MS: f64 = 2_000.0;

/// What a verdict depends on besides the search itself.
pub struct Context<'a> {
    pub turn: &'a TurnState<Rc<Question>>,
    pub turns: &'a Turns<Rc<Question>>,
    pub channels: &'a KnownChannels,
    pub settings: &'a Settings,
    pub screen: &'a Screen,
}

pub enum Verdict {
    /// No answer has been found, for this reason.
    Nothing(&'static str),
    /// The answer is still coming.
    UnderWay,
    Ended {
        answer: Box<Answer>,
        /// When its last text arrived, if any did.
        text_until: Option<f64>,
        /// The channel on which that text came.
        channel: Option<KnownChannel>,
    },
}

impl TurnSearch {
    pub fn evaluate(&self, now: f64, trigger: Trigger, context: &Context) -> Verdict {
        let known = self.known_channel(context);
        let question = &self.question;
        let evidence = Evidence {
            has_question: question.has_text(),
            is_chat: question.is_echoed() && question.was_sent(),
            known_routes: &context.channels.routes(),
            takes_any_text: known.is_some_and(|it| self.is_over(it, now, trigger, context)),
            labels_until: match known {
                Some(channel) if self.has_closed(channel) => 0.0,
                _ => question.asked_at + FIRST_REACTION_MS,
            },
        };
        let passages: Vec<_> = self.passages.list.iter().map(|it| &it.passage).collect();
        let miss = match find(&passages, &self.wire, evidence) {
            Ok(finding) => return self.evaluate_finding(&finding, now, trigger, context),
            Err(miss) => miss,
        };
        // A request that is known to be a model's makes its own record of a wait without text.
        if let Some(channel) = known
            && !context.turn.has_model_request()
            && let Some(answer) = self.unanswered(channel, now, trigger, context)
        {
            return Verdict::Ended {
                answer: Box::new(answer),
                text_until: None,
                channel: None,
            };
        }
        let has_failed = self.own_sources().any(|it| it.failed_at().is_some());
        Verdict::Nothing(if has_failed { "failed" } else { miss.name() })
    }

    /// True if a search that has found nothing new should stop.
    pub fn has_expired(&self, now: f64, context: &Context) -> bool {
        if let Some(delivery) = self.delivery {
            return now - delivery.at > RESUME_WITHIN_MS;
        }
        let timeout_ms = if self.known_channel(context).is_some() || self.has_pending_request() {
            MAX_TURN_MS
        } else if context.turn.is_send() && self.question.was_sent() {
            CHAT_FIRST_TEXT_TIMEOUT_MS
        } else {
            FIRST_TEXT_TIMEOUT_MS
        };
        now - self.question.asked_at > timeout_ms
    }

    /// Returns the known channel on which the question was sent, if there is one.
    fn known_channel<'a>(&self, context: &Context<'a>) -> Option<&'a KnownChannel> {
        let box_name = self.question.box_name.as_ref()?;
        let channel = context.channels.of_question(box_name, &self.sent_routes);
        channel.filter(|_| context.turn.is_send())
    }

    /// True if nothing more is going to come for the turn.
    fn is_over(
        &self,
        channel: &KnownChannel,
        now: f64,
        trigger: Trigger,
        context: &Context,
    ) -> bool {
        let is_given_up =
            context.turn.stopped_at.is_some() || self.question.left_at.get().is_some();
        let passages = self.passages.list.iter();
        let changed_at = passages.fold(0.0, |at: f64, it| at.max(it.passage.grown_at()));
        let is_over =
            trigger != Trigger::Timer || now - changed_at > ONE_SHOT_MS || self.has_closed(channel);
        is_over && !is_given_up && self.delivery.is_none()
    }

    /// Whether the turn has made one connection to a channel, and that has come to its end.
    fn has_closed(&self, channel: &KnownChannel) -> bool {
        let mut sources = self.own_sources().filter(|it| it.route == channel.route);
        let is_closed = |it: &Connection| matches!(it.end, Some((_, Ending::Closed)));
        sources.next().is_some_and(is_closed) && sources.next().is_none()
    }

    fn source(&self, id: u32) -> Option<&Connection> {
        self.sources.iter().find(|it| it.id == id)
    }

    fn evaluate_finding(
        &self,
        finding: &Finding,
        now: f64,
        trigger: Trigger,
        context: &Context,
    ) -> Verdict {
        let signals = self.end_signals(finding, context);
        let source = self.source(finding.first_message().connection);
        let (Some(source), Some((end_at, ending))) =
            (source, finding.ending(now, signals, trigger))
        else {
            return Verdict::UnderWay;
        };
        let mut answer = self.answer_on(source, context);
        answer.end_at(end_at, ending);
        if finding.has_failed() && ending != Ending::Aborted {
            answer.fail_in_stream(end_at);
        }
        let has_text = !finding.is_error_message();
        if has_text {
            self.add_text(&mut answer, finding, end_at, context.screen);
        }
        let end_marker = match finding.end_marker_at() {
            Some(_) => EndMarker::Present,
            None => EndMarker::Absent,
        };
        Verdict::Ended {
            answer: Box::new(answer),
            text_until: has_text.then(|| finding.last_message().at),
            channel: has_text.then(|| self.channel(&source.route, &source.exchange, end_marker)),
        }
    }

    fn end_signals(&self, finding: &Finding, context: &Context) -> EndSignals {
        let last_text = finding.last_message();
        let source = self.source(last_text.connection);
        let connection_end = source.and_then(|source| source.end);
        let is_own = |it: &Connection| it.turn == Some(self.turn()) && !it.carries_events;
        let has_end_marker = match context.channels.by_route(finding.route()) {
            Some(channel) => channel.end_marker == EndMarker::Present,
            None => source.is_some_and(|it| it.turn == Some(self.turn())),
        };
        let clicked_at = connection_end.and_then(|(at, _)| context.turns.last_gesture_before(at));
        let stopped_at = context.turn.stopped_at;
        EndSignals {
            connection_end,
            expects_an_end: has_end_marker || source.is_some_and(is_own),
            clicked_at: clicked_at.filter(|&at| at > self.question.asked_at),
            stopped_at: stopped_at.filter(|&at| last_text.at - at < STOP_TAKES_MS),
            is_hidden: self.is_hidden(),
        }
    }

    fn is_hidden(&self) -> bool {
        // The range has no end while the page is still hidden.
        self.was_hidden_between(f64::MAX, f64::MAX)
    }

    fn was_hidden_between(&self, from: f64, to: f64) -> bool {
        let hidden = self.hidden.as_ref();
        hidden.is_some_and(|hidden| hidden.start <= to && hidden.end >= from)
    }

    /// Creates an answer on this connection, as yet without text.
    fn answer_on(&self, source: &Connection, context: &Context) -> Answer {
        let mut request = self.request.clone();
        let mut timeline = context.settings.new_timeline();
        let sent_at = context.turn.sent_at;
        let carries_the_question =
            source.transport == Transport::Post || sent_at.is_none_or(|at| at > source.start_at);
        if source.turn == Some(self.turn()) && carries_the_question {
            request.own(source);
            let first_chunk_ms = source.first_chunk_at.map(|at| at - source.start_at);
            request.labels.measure(Field::FirstChunkMs, first_chunk_ms);
            if let Some(status) = source.exchange.status() {
                timeline.status(status);
            }
        } else {
            request.start_at = sent_at.unwrap_or(request.start_at);
            request.exchange = source.exchange.clone();
        }
        if self.delivery.is_some() || self.provisional_at.is_some() {
            request.id_owner = self.request.id_owner.clone();
        }
        let target = self.passages.target.clone();
        let mut view = View::new(target, Some(self.question.clone()), request.asked_at, 0.0);
        view.first_hidden_at = self.hidden.as_ref().map(|hidden| hidden.start);
        let mut answer = Answer::new(self.id, source, request, timeline, view);
        answer.is_found_on_screen = true;
        answer
    }

    fn add_text(&self, answer: &mut Answer, finding: &Finding, end_at: f64, screen: &Screen) {
        finding.replay_reads(&mut answer.timeline, answer.request.start_at);
        let first_content_at = finding.first_message().at;
        answer.first_content_at = Some(first_content_at);
        let view = &mut answer.view;
        view.reasoning = self.follower_of(&finding.reasoning);
        view.content = self.follower_of(&finding.content);
        let first_paint_at = view.content.paints.first_at.unwrap_or(end_at);
        if self.was_hidden_between(first_content_at, first_paint_at) {
            view.reasoning = Follower::default();
            view.content = Follower::default();
        }
        if self.was_hidden_between(first_content_at, end_at.max(finding.shown_until)) {
            view.stop("hidden");
            // Text that came while the page was hidden was in no frame, so it has not been recognised.
            if self.is_hidden() {
                answer.timeline.give_up("hidden");
            }
        }
        if finding.is_cut() || self.wire.is_full() {
            view.stop("too_long");
            answer.timeline.give_up("too_long");
            answer.stopped_by = Some("too_long");
        }
        if let Some(location) = &view.content.location {
            let target = view.target.as_ref();
            view.shift_px = screen
                .skeletons
                .shift_px(location, self.question.asked_at, target);
        }
    }

    fn follower_of(&self, parts: &[Part]) -> Follower {
        let location = parts
            .first()
            .and_then(|it| self.passages.list[it.index].location());
        Follower::finished(frames_of(parts), location)
    }

    /// Returns the answer that stands for a wait on a known channel, if that wait has ended before any
    /// text.
    fn unanswered(
        &self,
        channel: &KnownChannel,
        now: f64,
        trigger: Trigger,
        context: &Context,
    ) -> Option<Answer> {
        let settle_ms = match trigger {
            Trigger::Timer => FAILURE_SETTLE_MS,
            _ => leaving::CUT_BEFORE_MS,
        };
        let is_settled = |at: f64| now - at > settle_ms;
        let mut involved = self.sources.iter().filter(|it| channel.involves(&it.route));
        let carrier = involved.clone().rfind(|it| it.route == channel.route);
        let source = carrier.or(involved.next_back())?;
        let mut answer = self.answer_on(source, context);
        if carrier.is_none() && !answer.request.has_own_connection {
            answer.request.exchange = channel.exchange.clone();
        }
        if let Some(at) = context.turn.stopped_at {
            answer.end_at(at, Ending::Aborted);
            return (trigger != Trigger::Timer || is_settled(at)).then_some(answer);
        }
        if let Some((failed, at)) = self.failure_on(channel)
            && is_settled(at)
        {
            answer = self.answer_on(failed, context);
            match failed.end {
                Some((_, Ending::TimedOut)) => answer.end_at(at, Ending::TimedOut),
                _ => answer.end_at(at, Ending::Failed),
            }
            return Some(answer);
        }
        if let Some(at) = self.wire.error_at(&channel.route)
            && is_settled(at)
        {
            answer.fail_in_stream(at);
            return Some(answer);
        }
        if let Some((at, Ending::Abandoned)) = source.end {
            answer.end_at(at, Ending::Abandoned);
            return (trigger != Trigger::Timer || is_settled(at)).then_some(answer);
        }
        let cancelled = source.end.filter(|&(_, ending)| ending == Ending::Aborted);
        let (at, ending) = if let Some((at, ending)) = cancelled
            && is_settled(at)
            && self.was_cancelled_by_hand(at, context)
        {
            (at, ending)
        } else if matches!(trigger, Trigger::Timer | Trigger::Flush) {
            return None;
        } else if let Some(left_at) = self.question.left_at.get() {
            (left_at, Ending::Abandoned)
        } else if self.has_closed(channel) || cancelled.is_some() {
            // The answer is over, and the kit could not see it.
            return None;
        } else if trigger == Trigger::NextQuestion {
            (now, Ending::Aborted)
        } else {
            (now, Ending::Abandoned)
        };
        answer.end_at(at, ending);
        Some(answer)
    }

    fn was_cancelled_by_hand(&self, at: f64, context: &Context) -> bool {
        let clicked_at = context.turns.last_gesture_before(at);
        clicked_at.is_some_and(|click| click > self.question.asked_at && at - click < STOP_TAKES_MS)
    }

    /// The connection whose failure has ended the turn, and when it failed.
    fn failure_on(&self, channel: &KnownChannel) -> Option<(&Connection, f64)> {
        let involved = || self.sources.iter().filter(|it| channel.involves(&it.route));
        let failed = involved().rfind(|it| it.failed_at().is_some())?;
        // A retry may have followed, or the answer may be on its way in spite of this.
        let goes_on = |other: &Connection| {
            let is_later = other.route == failed.route && other.id > failed.id;
            let is_own = other.turn == Some(self.turn()) && other.route == channel.route;
            is_later || (is_own && other.id != failed.id && other.end.is_none())
        };
        let at = failed.failed_at()?;
        if involved().any(goes_on) {
            return None;
        }
        Some((failed, at))
    }
}
