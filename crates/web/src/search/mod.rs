//! Finds an answer whose format the kit does not know. In hindsight, it is the text that kept growing
//! on the page and that also came in over the wire. Nothing here touches the browser.

mod alignment;
mod ending;
mod fragments;
mod letters;
mod passage;
#[cfg(test)]
mod tests;
mod wire;

use alignment::{Alignment, align};
pub use ending::{END_MARKER_WITHIN_MS, EndSignals, PRESUMED_END_MS, Trigger};
use firstink_core::{Channel, Millis, Pace, Timeline};
pub use fragments::{is_keep_alive, reports_an_error};
pub use letters::letters_of;
pub use passage::{Passage, PassageKind};
pub use wire::Wire;
use wire::{Message, RouteLog};

use crate::text::{MAX_LABEL, PaintLog};

/// What is known of a turn besides its text. The more is known, the weaker a match is accepted.
#[derive(Clone, Copy, Default)]
pub struct Evidence<'a> {
    /// True if the gesture sent some text.
    pub has_question: bool,
    /// True if the page emptied the box and showed the question, as a chat does.
    pub is_chat: bool,
    /// The routes that have carried an answer before.
    pub known_routes: &'a [String],
    /// True if the question was asked on a known channel, and nothing more is going to come. Then even
    /// a text that came all at once is the answer.
    pub takes_any_text: bool,
    /// A short text that came before this time was part of the app's first reaction, such as a name or a status.
    pub labels_until: f64,
}

/// Why no answer was found, from the least progress to the most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum NotFound {
    NothingCameIn,
    NoNewText,
    NotStreamed,
    NotOnTheWire,
    NoQuestion,
}

impl NotFound {
    /// The reason's name in `pkg/src/reasons.js`, which explains it in debug mode.
    pub fn name(self) -> &'static str {
        match self {
            Self::NothingCameIn => "nothing_came_in",
            Self::NoNewText => "no_new_text",
            Self::NotStreamed => "not_streamed",
            Self::NotOnTheWire => "not_on_the_wire",
            Self::NoQuestion => "no_question",
        }
    }
}

/// A passage, and the messages that brought it.
pub struct Part<'a> {
    /// The passage's index among those that were searched.
    pub index: usize,
    passage: &'a Passage,
    route_log: &'a RouteLog,
    alignment: Alignment,
}

/// An answer, and the reasoning before it. Each list is in order of time.
pub struct Finding<'a> {
    pub reasoning: Vec<Part<'a>>,
    pub content: Vec<Part<'a>>,
    route_log: &'a RouteLog,
    /// The indexes of the messages that brought the answer's first and last text.
    first_message: usize,
    last_message: usize,
    /// When the answer's last text appeared.
    pub shown_until: f64,
    /// True if the text is shown as an error message.
    is_alert: bool,
}

/// Finds the answer among `passages`, which are in the order in which they began.
pub fn find<'a>(
    passages: &[&'a Passage],
    wire: &'a Wire,
    evidence: Evidence,
) -> Result<Finding<'a>, NotFound> {
    let mut miss = NotFound::NoNewText;
    let mut parts = Vec::new();
    for (index, passage) in passages.iter().enumerate() {
        match match_with_wire(index, passage, wire, evidence) {
            Ok(part) => parts.push(part),
            Err(reason) if reason > miss => miss = reason,
            Err(_) => {}
        }
    }
    if wire.route_logs.is_empty() {
        miss = NotFound::NothingCameIn;
    }
    choose_answer(parts, evidence).ok_or(miss)
}

/// Finds the route that brought a passage, if the passage could be an answer.
fn match_with_wire<'a>(
    index: usize,
    passage: &'a Passage,
    wire: &'a Wire,
    evidence: Evidence,
) -> Result<Part<'a>, NotFound> {
    if passage.visible_at.is_none() {
        return Err(NotFound::NoNewText);
    }
    // This is much cheaper than aligning, and rules out nearly all that a busy page shows.
    if !evidence.takes_any_text && !is_streamed(passage, 0, usize::MAX, evidence) {
        return Err(NotFound::NotStreamed);
    }
    let mut best = Err(NotFound::NotOnTheWire);
    for route_log in &wire.route_logs {
        let Some(alignment) = align(passage, &route_log.messages) else {
            continue;
        };
        let is_known = evidence.known_routes.contains(&route_log.route);
        let is_streamed = is_streamed(passage, alignment.start, alignment.end, evidence);
        let is_whole_answer = is_known
            && evidence.takes_any_text
            && !is_label(passage, &alignment, route_log, evidence);
        let is_better = |best: &Part| alignment.arrivals.len() > best.alignment.arrivals.len();
        if !is_known && !evidence.has_question {
            if best.is_err() {
                best = Err(NotFound::NoQuestion);
            }
        } else if (is_streamed || is_whole_answer) && best.as_ref().ok().is_none_or(is_better) {
            best = Ok(Part {
                index,
                passage,
                route_log,
                alignment,
            });
        }
    }
    best
}

/// Whether a short text came too early to be an answer, or only shares its beginning with a message.
fn is_label(
    passage: &Passage,
    alignment: &Alignment,
    route_log: &RouteLog,
    evidence: Evidence,
) -> bool {
    let mut arrivals = alignment.arrivals.iter();
    let is_early =
        arrivals.all(|arrival| route_log.messages[arrival.message].at < evidence.labels_until);
    let is_partial = alignment.end < passage.letters.len();
    alignment.end - alignment.start < MAX_LABEL && (is_early || is_partial)
}

fn is_streamed(passage: &Passage, start: usize, end: usize, evidence: Evidence) -> bool {
    let joins = passage.joins_between(start, end);
    joins.is_word_by_word() || (evidence.is_chat && joins.is_sentence_by_sentence())
}

/// Picks the answer among the passages that were on the wire. One answer may have several.
fn choose_answer<'a>(parts: Vec<Part<'a>>, evidence: Evidence) -> Option<Finding<'a>> {
    // Prose ranks above reasoning, then a text that streamed above one that did not, and then length decides.
    let rank = |part: &&Part| {
        let is_answer = part.passage.kind != PassageKind::Reasoning;
        (
            is_answer,
            part.is_streamed(evidence),
            part.alignment.end - part.alignment.start,
        )
    };
    let main = parts.iter().max_by_key(rank)?;
    let main_index = main.index;
    let route_log = main.route_log;
    let is_streamed = main.is_streamed(evidence);
    let is_alert = main.passage.kind == PassageKind::Alert && !is_streamed;
    let is_only_reasoning = main.passage.kind == PassageKind::Reasoning;
    let main_span = main.first_shown_at()..main.last_shown_at();

    let mut reasoning = Vec::new();
    let mut content = Vec::new();
    for part in parts {
        let is_main = part.index == main_index;
        let is_apart =
            part.last_shown_at() <= main_span.start || part.first_shown_at() >= main_span.end;
        let is_related =
            part.route_log.route == route_log.route && part.is_streamed(evidence) && is_apart;
        // The markup may mislead, so a reasoning panel counts as the answer if there is no other text.
        if part.passage.kind == PassageKind::Reasoning && !is_only_reasoning {
            if is_related {
                reasoning.push(part);
            }
        } else if is_main || is_related {
            content.push(part);
        }
    }
    let first = content.first()?;
    let last = content.last()?;
    Some(Finding {
        first_message: first.alignment.arrivals.first()?.message,
        last_message: last.alignment.arrivals.last()?.message,
        shown_until: last.last_shown_at(),
        reasoning,
        content,
        route_log,
        is_alert,
    })
}

impl Part<'_> {
    fn is_streamed(&self, evidence: Evidence) -> bool {
        is_streamed(
            self.passage,
            self.alignment.start,
            self.alignment.end,
            evidence,
        )
    }

    /// When each frame that added to the text could be read, and how many letters there were then.
    fn frames(&self) -> impl Iterator<Item = (f64, usize)> {
        let Alignment { start, end, .. } = self.alignment;
        let visible_at = self.passage.visible_at.unwrap_or(0.0);
        let frames = self.passage.frames_between(start, end).iter();
        frames.map(move |frame| (frame.at.max(visible_at), frame.end.min(end)))
    }

    fn first_shown_at(&self) -> f64 {
        self.frames().next().map_or(0.0, |(at, _)| at)
    }

    fn last_shown_at(&self) -> f64 {
        self.frames().last().map_or(0.0, |(at, _)| at)
    }

    /// The letters between two places, with a space for each other character.
    fn text(&self, from: usize, to: usize) -> String {
        let mut text = String::new();
        for letter in self.passage.letters.get(from..to).unwrap_or_default() {
            // What stands before the first letter is the page's own.
            if from > self.alignment.start || !text.is_empty() {
                for _ in 0..letter.spacing {
                    text.push(' ');
                }
            }
            text.push(letter.character);
        }
        text
    }

    fn replay_reads(&self, timeline: &mut Timeline, channel: Channel, start_at: f64) {
        let mut arrived = self.alignment.start;
        for arrival in &self.alignment.arrivals {
            let at = self.route_log.messages[arrival.message].at;
            timeline.text(
                Millis(at - start_at),
                channel,
                &self.text(arrived, arrival.end),
            );
            arrived = arrival.end;
        }
    }

    fn replay_frames(&self, log: &mut PaintLog) {
        let pace = Pace::default();
        let arrivals = &self.alignment.arrivals;
        let mut painted = self.alignment.start;
        for (at, end) in self.frames() {
            let oldest_unshown =
                arrivals.get(arrivals.partition_point(|arrival| arrival.end <= painted));
            let arrived_at =
                oldest_unshown.map_or(at, |arrival| self.route_log.messages[arrival.message].at);
            log.waiting_since = Some(arrived_at.max(log.last_at.unwrap_or(0.0)));
            let text = self.text(painted, end);
            log.frame(at, text.chars().map(|it| pace.ms_for(it)).sum());
            painted = end;
        }
    }
}

impl Finding<'_> {
    pub fn route(&self) -> &str {
        &self.route_log.route
    }

    /// The message that brought the answer's first text.
    pub fn first_message(&self) -> &Message {
        &self.route_log.messages[self.first_message]
    }

    /// The message that brought the answer's last text.
    pub fn last_message(&self) -> &Message {
        &self.route_log.messages[self.last_message]
    }

    /// The messages on the answer's route that came after its last text, without pings.
    fn later_messages(&self) -> impl Iterator<Item = &Message> {
        let later = self.route_log.messages.iter().skip(self.last_message + 1);
        later.filter(|message| !message.is_keep_alive)
    }

    /// Whether the text is too long for us to have followed it to its end.
    pub fn is_cut(&self) -> bool {
        self.content.iter().any(|part| part.passage.is_full())
    }

    /// Feeds a timeline the text as it arrived.
    pub fn replay_reads(&self, timeline: &mut Timeline, start_at: f64) {
        let first_content_at = self.first_message().at;
        let is_before = |part: &&Part| part.first_shown_at() <= first_content_at;
        for part in self.reasoning.iter().filter(is_before) {
            part.replay_reads(timeline, Channel::Reasoning, start_at);
        }
        for part in &self.content {
            part.replay_reads(timeline, Channel::Content, start_at);
        }
    }
}

/// The frames that showed these parts.
pub fn frames_of(parts: &[Part]) -> PaintLog {
    let mut log = PaintLog::default();
    for part in parts {
        part.replay_frames(&mut log);
    }
    log
}
