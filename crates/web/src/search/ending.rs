//! When and how an answer of unknown format ended. It has no end marker that we could read, so this
//! goes by its connection, by what followed its text, and by silence.

use firstink_core::Ending;

use super::Finding;

/// A message that comes this soon after the last text, and brings none, is taken to mark the end.
pub const END_MARKER_WITHIN_MS: f64 = 500.0;

/// An app that closes a stream this soon after its last text has read the end in that message.
const CLOSED_AT_ONCE_MS: f64 = 100.0;

/// An app that cancels this soon after a gesture does so for the person.
const CANCELLED_FOR_A_PERSON_MS: f64 = 1_000.0;

/// How long the page must show no new text before the answer counts as over: after its connection has
/// closed, where nothing tells an end from a stall, and where an end was expected and did not come.
const SETTLE_MS: f64 = 1_000.0;
pub const PRESUME_MS: f64 = 2_000.0;
const STALL_MS: f64 = 30_000.0;

/// The same when a verdict cannot wait.
const HURRIED_MS: f64 = 100.0;

/// Why a verdict is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deadline {
    /// There is no hurry.
    None,
    /// The app waits for the answers that have ended.
    Flush,
    /// The person has asked another question.
    NextQuestion,
    /// The page is being hidden or left, or the kit stopped.
    Leaving,
}

/// What happened around an answer.
#[derive(Clone, Copy, Default)]
pub struct Circumstances {
    /// When and how the connection of its last text ended.
    pub connection_end: Option<(f64, Ending)>,
    /// Its connection is its own, or answers on its channel have had an end marker before.
    pub expects_an_end: bool,
    /// When the person last clicked after the question, and before the connection ended.
    pub clicked_at: Option<f64>,
    /// When the person clicked on Stop.
    pub stopped_at: Option<f64>,
    /// Text may be arriving that no frame shows.
    pub is_hidden: bool,
}

impl Finding<'_> {
    /// When the message came that marks the end, if one seems to.
    pub fn end_marker_at(&self) -> Option<f64> {
        let at = self.later_messages().next()?.at;
        (at - self.last_message().at < END_MARKER_WITHIN_MS).then_some(at)
    }

    /// Whether the text is the message of an error, and no answer.
    pub fn is_error_message(&self) -> bool {
        let is_one_message = self.first_message == self.last_message;
        self.is_alert || (is_one_message && self.last_message().reports_an_error)
    }

    /// Whether the server reported an error instead of the text, or after it.
    pub fn has_failed(&self) -> bool {
        let mut later = self.later_messages().take(2);
        self.is_error_message() || later.any(|message| message.reports_an_error)
    }

    /// When and how the answer ended, or `None` if it may well go on.
    pub fn ending(
        &self,
        now: f64,
        around: Circumstances,
        deadline: Deadline,
    ) -> Option<(f64, Ending)> {
        let last_text_at = self.last_message().at;
        let end_marker_at = self.end_marker_at();
        let quiet_ms = now - self.shown_until;
        let stopped_at = around
            .stopped_at
            .filter(|&at| at < last_text_at + CLOSED_AT_ONCE_MS || end_marker_at.is_none());
        let (end, patience_ms) = match (around.connection_end, stopped_at) {
            (_, Some(at)) => ((at.max(last_text_at), Ending::Aborted), SETTLE_MS),
            (Some((at, Ending::Aborted)), _) if self.was_read_to_its_end(at, around) => {
                ((at, Ending::Closed), SETTLE_MS)
            }
            (Some(end), _) => (end, SETTLE_MS),
            _ if around.expects_an_end && end_marker_at.is_none() && !self.has_failed() => {
                return self.cut_short(now, deadline, STALL_MS);
            }
            _ => (
                (end_marker_at.unwrap_or(last_text_at), Ending::Closed),
                PRESUME_MS,
            ),
        };
        let is_presumed = around.connection_end.is_none() && stopped_at.is_none();
        let may_be_unseen =
            around.is_hidden && is_presumed && self.later_messages().next().is_some();
        match deadline {
            Deadline::None if may_be_unseen => None,
            Deadline::None => (quiet_ms >= patience_ms).then_some(end),
            Deadline::Flush => (quiet_ms >= HURRIED_MS).then_some(end),
            _ if !is_presumed => Some(end),
            Deadline::NextQuestion if quiet_ms >= HURRIED_MS => Some(end),
            _ if quiet_ms >= PRESUME_MS || (end_marker_at.is_some() && quiet_ms >= HURRIED_MS) => {
                Some(end)
            }
            _ => self.cut_short(now, deadline, PRESUME_MS),
        }
    }

    /// The end of an answer that seems to be in the middle of its text.
    fn cut_short(&self, now: f64, deadline: Deadline, patience_ms: f64) -> Option<(f64, Ending)> {
        match deadline {
            _ if now - self.shown_until >= patience_ms => {
                Some((self.last_message().at, Ending::Closed))
            }
            Deadline::None | Deadline::Flush => None,
            Deadline::NextQuestion => Some((now, Ending::Aborted)),
            Deadline::Leaving => Some((now, Ending::Abandoned)),
        }
    }

    /// An app that closes a finished stream has not aborted it.
    fn was_read_to_its_end(&self, closed_at: f64, around: Circumstances) -> bool {
        let is_recent = |at: f64| closed_at - at < CANCELLED_FOR_A_PERSON_MS;
        let has_end_marker = self.later_messages().next().is_some();
        let is_at_once = closed_at - self.last_message().at < CLOSED_AT_ONCE_MS;
        has_end_marker || (is_at_once && !around.clicked_at.is_some_and(is_recent))
    }
}
