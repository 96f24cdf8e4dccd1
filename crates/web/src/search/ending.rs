//! Infers when and how an answer of unknown format ended. The kit cannot read its end marker, so this
//! goes by its connection, by what followed its text, and by silence.

use firstink_core::Ending;

use super::Finding;

/// A message that comes this soon after the last text, and brings none, is taken to mark the end.
pub const END_MARKER_WITHIN_MS: f64 = 500.0;

/// An app that closes a stream this soon after its last text has read the end in that message.
const CLOSED_AT_ONCE_MS: f64 = 100.0;

/// An app that cancels this soon after a gesture does so for the person.
const CANCELLED_FOR_A_PERSON_MS: f64 = 1_000.0;

/// After its connection has closed, an answer is over once the page shows no new text for this long.
const SETTLE_MS: f64 = 1_000.0;

/// Where nothing tells an end from a stall, an answer is presumed over after this long without new text.
pub const PRESUMED_END_MS: f64 = 2_000.0;

/// Where an end is expected and does not come, an answer is over after this long without new text.
const STALL_TIMEOUT_MS: f64 = 30_000.0;

/// When a verdict cannot wait, this long without new text is enough.
const URGENT_SETTLE_MS: f64 = 100.0;

/// Why a search is evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// This is a periodic check, and there is no hurry.
    Timer,
    /// The app waits for the answers that have ended.
    Flush,
    /// The person has asked another question.
    NextQuestion,
    /// The page is being hidden or left, or the kit stopped.
    Leaving,
}

/// What is known of an answer's end, apart from its text.
#[derive(Clone, Copy, Default)]
pub struct EndSignals {
    /// When and how the connection of its last text ended.
    pub connection_end: Option<(f64, Ending)>,
    /// True if the answer has its own connection, or earlier answers on its channel have had an end
    /// marker.
    pub expects_an_end: bool,
    /// When the person last clicked after the question, and before the connection ended.
    pub clicked_at: Option<f64>,
    /// When the person clicked on Stop.
    pub stopped_at: Option<f64>,
    /// True if the page is hidden, so that text may be arriving that no frame shows.
    pub is_hidden: bool,
}

impl Finding<'_> {
    /// When the end marker came, if a message seems to be one.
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
    pub fn ending(&self, now: f64, signals: EndSignals, trigger: Trigger) -> Option<(f64, Ending)> {
        let last_text_at = self.last_message().at;
        let end_marker_at = self.end_marker_at();
        let quiet_ms = now - self.shown_until;
        let stopped_at = signals
            .stopped_at
            .filter(|&at| at < last_text_at + CLOSED_AT_ONCE_MS || end_marker_at.is_none());
        let end;
        let timeout_ms;
        if let Some(at) = stopped_at {
            end = (at.max(last_text_at), Ending::Aborted);
            timeout_ms = SETTLE_MS;
        } else if let Some((at, ending)) = signals.connection_end {
            let is_finished = ending == Ending::Aborted && self.was_read_to_its_end(at, signals);
            end = (at, if is_finished { Ending::Closed } else { ending });
            timeout_ms = SETTLE_MS;
        } else if signals.expects_an_end && end_marker_at.is_none() && !self.has_failed() {
            return self.cut_short(now, trigger, STALL_TIMEOUT_MS);
        } else {
            end = (end_marker_at.unwrap_or(last_text_at), Ending::Closed);
            timeout_ms = PRESUMED_END_MS;
        }
        let is_presumed = signals.connection_end.is_none() && stopped_at.is_none();
        let may_be_unseen =
            signals.is_hidden && is_presumed && self.later_messages().next().is_some();
        match trigger {
            Trigger::Timer if may_be_unseen => None,
            Trigger::Timer => (quiet_ms >= timeout_ms).then_some(end),
            Trigger::Flush => (quiet_ms >= URGENT_SETTLE_MS).then_some(end),
            _ if !is_presumed => Some(end),
            Trigger::NextQuestion if quiet_ms >= URGENT_SETTLE_MS => Some(end),
            _ if quiet_ms >= PRESUMED_END_MS
                || (end_marker_at.is_some() && quiet_ms >= URGENT_SETTLE_MS) =>
            {
                Some(end)
            }
            _ => self.cut_short(now, trigger, PRESUMED_END_MS),
        }
    }

    /// The end of an answer that seems to be in the middle of its text.
    fn cut_short(&self, now: f64, trigger: Trigger, timeout_ms: f64) -> Option<(f64, Ending)> {
        if now - self.shown_until >= timeout_ms {
            return Some((self.last_message().at, Ending::Closed));
        }
        match trigger {
            Trigger::Timer | Trigger::Flush => None,
            Trigger::NextQuestion => Some((now, Ending::Aborted)),
            Trigger::Leaving => Some((now, Ending::Abandoned)),
        }
    }

    /// True if the app closed a stream that had finished, which is not an abort.
    fn was_read_to_its_end(&self, closed_at: f64, signals: EndSignals) -> bool {
        let is_recent = |at: f64| closed_at - at < CANCELLED_FOR_A_PERSON_MS;
        let has_end_marker = self.later_messages().next().is_some();
        let is_at_once = closed_at - self.last_message().at < CLOSED_AT_ONCE_MS;
        has_end_marker || (is_at_once && !signals.clicked_at.is_some_and(is_recent))
    }
}
