//! What a search comes to: the answer that it found, or the end of a wait in which no text came.

use std::rc::Rc;

use firstink_core::{Ending, Field};

use super::TurnSearch;
use crate::answer::Answer;
use crate::channels::{Channel, Channels};
use crate::connection::{Connection, Transport};
use crate::leaving;
use crate::screen::{Follower, Question, Screen, View};
use crate::search::{Circumstances, Deadline, Evidence, Finding, Part, find, frames_of};
use crate::settings::Settings;
use crate::turn::{Turn, Turns};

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
    pub turn: &'a Turn<Rc<Question>>,
    pub turns: &'a Turns<Rc<Question>>,
    pub channels: &'a Channels,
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
        /// The way by which that text came.
        channel: Option<Channel>,
    },
}

impl TurnSearch {
    pub fn judge(&self, now: f64, deadline: Deadline, context: &Context) -> Verdict {
        let known = self.known_channel(context);
        let question = &self.question;
        let evidence = Evidence {
            has_question: question.has_text(),
            is_chat: question.is_echoed() && question.was_sent(),
            known_routes: &context.channels.routes(),
            takes_any_text: known.is_some_and(|it| self.is_over(it, now, deadline, context)),
            labels_until: match known {
                Some(channel) if self.has_closed(channel) => 0.0,
                _ => question.asked_at + FIRST_REACTION_MS,
            },
        };
        let passages: Vec<_> = self.passages.list.iter().map(|it| &it.passage).collect();
        let miss = match find(&passages, &self.wire, evidence) {
            Ok(finding) => return self.judge_finding(&finding, now, deadline, context),
            Err(miss) => miss,
        };
        // A request that is known to be a model's makes its own record of this.
        let known = known.filter(|_| !context.turn.has_model_request());
        if let Some(answer) = known.and_then(|it| self.unanswered(it, now, deadline, context)) {
            return Verdict::Ended {
                answer: Box::new(answer),
                text_until: None,
                channel: None,
            };
        }
        let has_failed = self.own_sources().any(|it| it.failed_at().is_some());
        Verdict::Nothing(if has_failed { "failed" } else { miss.name() })
    }

    /// The channel on which the turn's answer is sure to be expected.
    pub(super) fn known_channel<'a>(&self, context: &Context<'a>) -> Option<&'a Channel> {
        let box_name = self.question.box_name.as_ref()?;
        let channel = context.channels.of_question(box_name, &self.sent_routes);
        channel.filter(|_| context.turn.is_send())
    }

    /// Whether all has come that is going to.
    fn is_over(&self, channel: &Channel, now: f64, deadline: Deadline, context: &Context) -> bool {
        let is_given_up =
            context.turn.stopped_at.is_some() || self.question.left_at.get().is_some();
        let passages = self.passages.list.iter();
        let changed_at = passages.fold(0.0, |at: f64, it| at.max(it.passage.grown_at()));
        let is_over = deadline != Deadline::None
            || now - changed_at > ONE_SHOT_MS
            || self.has_closed(channel);
        is_over && !is_given_up && self.report.is_none()
    }

    /// Whether the turn has made one connection to a channel, and that has come to its end.
    fn has_closed(&self, channel: &Channel) -> bool {
        let mut sources = self.own_sources().filter(|it| it.route == channel.route);
        let is_closed = |it: &Connection| matches!(it.end, Some((_, Ending::Closed)));
        sources.next().is_some_and(is_closed) && sources.next().is_none()
    }

    fn source(&self, id: u32) -> Option<&Connection> {
        self.sources.iter().find(|it| it.id == id)
    }

    fn judge_finding(
        &self,
        finding: &Finding,
        now: f64,
        deadline: Deadline,
        context: &Context,
    ) -> Verdict {
        let around = self.circumstances(finding, context);
        let source = self.source(finding.first_message().connection);
        let (Some(source), Some((end_at, ending))) =
            (source, finding.ending(now, around, deadline))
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
        let has_end_marker = finding.end_marker_at().is_some();
        Verdict::Ended {
            answer: Box::new(answer),
            text_until: has_text.then(|| finding.last_message().at),
            channel: has_text
                .then(|| self.channel(&source.route, &source.exchange, has_end_marker)),
        }
    }

    fn circumstances(&self, finding: &Finding, context: &Context) -> Circumstances {
        let last_text = finding.last_message();
        let source = self.source(last_text.connection);
        let connection_end = source.and_then(|source| source.end);
        let is_own = |it: &Connection| it.turn == Some(self.turn()) && !it.carries_events;
        let has_end_marker = match context.channels.by_route(finding.route()) {
            Some(channel) => channel.has_end_marker,
            None => source.is_some_and(|it| it.turn == Some(self.turn())),
        };
        let clicked_at = connection_end.and_then(|(at, _)| context.turns.last_gesture_before(at));
        let stopped_at = context.turn.stopped_at;
        Circumstances {
            connection_end,
            expects_an_end: has_end_marker || source.is_some_and(is_own),
            clicked_at: clicked_at.filter(|&at| at > self.question.asked_at),
            stopped_at: stopped_at.filter(|&at| last_text.at - at < STOP_TAKES_MS),
            is_hidden: self.is_hidden(),
        }
    }

    fn is_hidden(&self) -> bool {
        self.was_hidden_between(f64::MAX, f64::MAX)
    }

    fn was_hidden_between(&self, from: f64, to: f64) -> bool {
        let hidden = self.hidden.as_ref();
        hidden.is_some_and(|hidden| hidden.start <= to && hidden.end >= from)
    }

    /// An answer without text that comes on this connection.
    fn answer_on(&self, source: &Connection, context: &Context) -> Answer {
        let mut request = self.request.clone();
        let mut timeline = context.settings.new_timeline();
        let sent_at = context.turn.sent_at;
        let asks =
            source.transport == Transport::Post || sent_at.is_none_or(|at| at > source.start_at);
        if source.turn == Some(self.turn()) && asks {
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
        if self.report.is_some() || self.stand_in_at.is_some() {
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
            // What came while no frame showed it has not been recognised.
            if self.is_hidden() {
                answer.timeline.give_up("hidden");
            }
        }
        if finding.is_cut() || self.wire.is_full() {
            view.stop("too_long");
            answer.timeline.give_up("too_long");
            answer.lost_to = Some("too_long");
        }
        if let Some(spot) = &view.content.spot {
            let target = view.target.as_ref();
            view.shift_px = screen
                .skeletons
                .shift_px(spot, self.question.asked_at, target);
        }
    }

    fn follower_of(&self, parts: &[Part]) -> Follower {
        let spot = parts
            .first()
            .and_then(|it| self.passages.list[it.index].spot());
        Follower::finished(frames_of(parts), spot)
    }

    /// The record of a wait on a known channel that has ended before any text.
    fn unanswered(
        &self,
        channel: &Channel,
        now: f64,
        deadline: Deadline,
        context: &Context,
    ) -> Option<Answer> {
        let settle_ms = match deadline {
            Deadline::None => FAILURE_SETTLE_MS,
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
            return (deadline != Deadline::None || is_settled(at)).then_some(answer);
        }
        if let Some((failed, at)) = self.failure_on(channel).filter(|&(_, at)| is_settled(at)) {
            answer = self.answer_on(failed, context);
            match failed.end {
                Some((_, Ending::TimedOut)) => answer.end_at(at, Ending::TimedOut),
                _ => answer.end_at(at, Ending::Failed),
            }
            return Some(answer);
        }
        if let Some(at) = self
            .wire
            .error_at(&channel.route)
            .filter(|&at| is_settled(at))
        {
            answer.fail_in_stream(at);
            return Some(answer);
        }
        if let Some((at, Ending::Abandoned)) = source.end {
            answer.end_at(at, Ending::Abandoned);
            return (deadline != Deadline::None || is_settled(at)).then_some(answer);
        }
        let cancelled = source.end.filter(|&(_, ending)| ending == Ending::Aborted);
        let (at, ending) = match (cancelled, self.question.left_at.get(), deadline) {
            (Some(end), ..) if is_settled(end.0) && self.was_cancelled_by_hand(end.0, context) => {
                end
            }
            (_, _, Deadline::None | Deadline::Flush) => return None,
            (_, Some(left_at), _) => (left_at, Ending::Abandoned),
            // Its answer is over, and was nothing that we could see.
            _ if self.has_closed(channel) || cancelled.is_some() => return None,
            (_, _, Deadline::NextQuestion) => (now, Ending::Aborted),
            (_, _, Deadline::Leaving) => (now, Ending::Abandoned),
        };
        answer.end_at(at, ending);
        Some(answer)
    }

    fn was_cancelled_by_hand(&self, at: f64, context: &Context) -> bool {
        let clicked_at = context.turns.last_gesture_before(at);
        clicked_at.is_some_and(|click| click > self.question.asked_at && at - click < STOP_TAKES_MS)
    }

    /// The connection whose failure has ended the turn, and when it failed.
    fn failure_on(&self, channel: &Channel) -> Option<(&Connection, f64)> {
        let involved = || self.sources.iter().filter(|it| channel.involves(&it.route));
        let failed = involved().rfind(|it| it.failed_at().is_some())?;
        // A retry may have followed, or the answer may be on its way in spite of this.
        let goes_on = |other: &Connection| {
            let is_later = other.route == failed.route && other.id > failed.id;
            let is_own = other.turn == Some(self.turn()) && other.route == channel.route;
            is_later || (is_own && other.id != failed.id && other.end.is_none())
        };
        let at = failed.failed_at().filter(|_| !involved().any(goes_on))?;
        Some((failed, at))
    }
}
