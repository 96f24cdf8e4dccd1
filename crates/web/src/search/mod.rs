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
pub use ending::{Circumstances, Deadline, END_MARKER_WITHIN_MS, PRESUME_MS};
use firstink_core::{Channel as TextChannel, Millis, Pace, Timeline};
pub use fragments::{is_keep_alive, reports_an_error};
pub use letters::letters_of;
pub use passage::{Kind, Passage};
pub use wire::Wire;
use wire::{Channel, Message};

use crate::text::{MAX_LABEL, PaintLog};

/// What is known of a turn besides its text. Less is asked of the text where more is known.
#[derive(Clone, Copy, Default)]
pub struct Evidence<'a> {
    /// The gesture sent some text.
    pub has_question: bool,
    /// The page emptied the box and showed the question, as a chat does.
    pub is_chat: bool,
    /// The routes that have carried an answer before.
    pub known_routes: &'a [String],
    /// The question was typed where questions have had answers, and nothing more is going to come. So
    /// even a text that came all at once is the answer.
    pub takes_any_text: bool,
    /// A short text that came before this time was part of the app's first reaction, such as a name or a status.
    pub labels_until: f64,
}

/// Why no answer was found, from the least progress to the most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Miss {
    NothingCameIn,
    NoNewText,
    NotStreamed,
    NotOnTheWire,
    NoQuestion,
}

impl Miss {
    /// The name under which debug mode explains it.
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
    channel: &'a Channel,
    alignment: Alignment,
}

/// An answer, and the reasoning before it. Each list is in order of time.
pub struct Finding<'a> {
    pub reasoning: Vec<Part<'a>>,
    pub content: Vec<Part<'a>>,
    channel: &'a Channel,
    /// The indexes of the messages that brought the answer's first and last text.
    first_message: usize,
    last_message: usize,
    /// When the answer's last text appeared.
    pub shown_until: f64,
    /// The text is an error's message.
    is_alert: bool,
}

/// `passages` are in the order in which they began.
pub fn find<'a>(
    passages: &[&'a Passage],
    wire: &'a Wire,
    evidence: Evidence,
) -> Result<Finding<'a>, Miss> {
    let mut miss = Miss::NoNewText;
    let mut parts = Vec::new();
    for (index, passage) in passages.iter().enumerate() {
        match trace(index, passage, wire, evidence) {
            Ok(part) => parts.push(part),
            Err(reason) if reason > miss => miss = reason,
            Err(_) => {}
        }
    }
    if wire.channels.is_empty() {
        miss = Miss::NothingCameIn;
    }
    gather(parts, evidence).ok_or(miss)
}

/// Finds the channel that brought a passage, if the passage could be an answer.
fn trace<'a>(
    index: usize,
    passage: &'a Passage,
    wire: &'a Wire,
    evidence: Evidence,
) -> Result<Part<'a>, Miss> {
    if passage.visible_at.is_none() {
        return Err(Miss::NoNewText);
    }
    // This is much cheaper than aligning, and rules out nearly all that a busy page shows.
    if !evidence.takes_any_text && !is_streamed(passage, 0, usize::MAX, evidence) {
        return Err(Miss::NotStreamed);
    }
    let mut best = Err(Miss::NotOnTheWire);
    for channel in &wire.channels {
        let Some(alignment) = align(passage, &channel.messages) else {
            continue;
        };
        let is_known = evidence.known_routes.contains(&channel.route);
        let is_streamed = is_streamed(passage, alignment.start, alignment.end, evidence);
        let is_whole_answer = is_known
            && evidence.takes_any_text
            && !is_label(passage, &alignment, channel, evidence);
        let is_better = |best: &Part| alignment.reads.len() > best.alignment.reads.len();
        if !is_known && !evidence.has_question {
            best = best.or(Err(Miss::NoQuestion));
        } else if (is_streamed || is_whole_answer) && best.as_ref().ok().is_none_or(is_better) {
            best = Ok(Part {
                index,
                passage,
                channel,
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
    channel: &Channel,
    evidence: Evidence,
) -> bool {
    let mut reads = alignment.reads.iter();
    let is_early = reads.all(|read| channel.messages[read.message].at < evidence.labels_until);
    let is_partial = alignment.end < passage.letters.len();
    alignment.end - alignment.start < MAX_LABEL && (is_early || is_partial)
}

fn is_streamed(passage: &Passage, start: usize, end: usize, evidence: Evidence) -> bool {
    let joins = passage.joins_between(start, end);
    joins.is_word_by_word() || (evidence.is_chat && joins.is_sentence_by_sentence())
}

/// Picks the answer among the passages that were on the wire. One answer may have several.
fn gather<'a>(parts: Vec<Part<'a>>, evidence: Evidence) -> Option<Finding<'a>> {
    let weight = |part: &&Part| {
        let is_answer = part.passage.kind != Kind::Reasoning;
        (
            is_answer,
            part.is_streamed(evidence),
            part.alignment.end - part.alignment.start,
        )
    };
    let main = parts.iter().max_by_key(weight)?;
    let main_index = main.index;
    let channel = main.channel;
    let is_streamed = main.is_streamed(evidence);
    let is_alert = main.passage.kind == Kind::Alert && !is_streamed;
    let is_only_reasoning = main.passage.kind == Kind::Reasoning;
    let main_span = main.first_shown_at()..main.last_shown_at();

    let mut reasoning = Vec::new();
    let mut content = Vec::new();
    for part in parts {
        let is_main = part.index == main_index;
        let is_apart =
            part.last_shown_at() <= main_span.start || part.first_shown_at() >= main_span.end;
        let is_related =
            part.channel.route == channel.route && part.is_streamed(evidence) && is_apart;
        // The markup may mislead, so a lone panel is the answer once nothing more is going to come.
        if part.passage.kind == Kind::Reasoning && !is_only_reasoning {
            reasoning.extend(is_related.then_some(part));
        } else if is_main || is_related {
            content.push(part);
        }
    }
    let first = content.first()?;
    let last = content.last()?;
    Some(Finding {
        first_message: first.alignment.reads.first()?.message,
        last_message: last.alignment.reads.last()?.message,
        shown_until: last.last_shown_at(),
        reasoning,
        content,
        channel,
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
                (0..letter.spacing).for_each(|_| text.push(' '));
            }
            text.push(letter.character);
        }
        text
    }

    fn replay_reads(&self, timeline: &mut Timeline, channel: TextChannel, start_at: f64) {
        let mut arrived = self.alignment.start;
        for read in &self.alignment.reads {
            let at = self.channel.messages[read.message].at;
            timeline.text(
                Millis(at - start_at),
                channel,
                &self.text(arrived, read.end),
            );
            arrived = read.end;
        }
    }

    fn replay_frames(&self, log: &mut PaintLog) {
        let pace = Pace::default();
        let reads = &self.alignment.reads;
        let mut painted = self.alignment.start;
        for (at, end) in self.frames() {
            let oldest_unshown = reads.get(reads.partition_point(|read| read.end <= painted));
            let arrived_at =
                oldest_unshown.map_or(at, |read| self.channel.messages[read.message].at);
            log.waiting_since = Some(arrived_at.max(log.last_at.unwrap_or(0.0)));
            let text = self.text(painted, end);
            log.frame(at, text.chars().map(|it| pace.ms_for(it)).sum());
            painted = end;
        }
    }
}

impl Finding<'_> {
    pub fn route(&self) -> &str {
        &self.channel.route
    }

    /// The message that brought the answer's first text.
    pub fn first_message(&self) -> &Message {
        &self.channel.messages[self.first_message]
    }

    /// The message that brought the answer's last text.
    pub fn last_message(&self) -> &Message {
        &self.channel.messages[self.last_message]
    }

    /// The messages on the answer's channel that came after its last text, pings aside.
    fn later_messages(&self) -> impl Iterator<Item = &Message> {
        let later = self.channel.messages.iter().skip(self.last_message + 1);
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
            part.replay_reads(timeline, TextChannel::Reasoning, start_at);
        }
        for part in &self.content {
            part.replay_reads(timeline, TextChannel::Content, start_at);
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
