//! A turn: a gesture, and the requests that follow from it. All times are on the page's clock, and
//! nothing here touches the browser.

mod attempt;
mod roles;
#[cfg(test)]
mod tests;
pub mod turns;

pub use attempt::{Attempt, Progress, TextVisibility};
pub use roles::Role;

/// Enter, a submit or a click on a control can cause a request for this long. The window opens again
/// when a request that the gesture caused ends.
pub const LEAD_WINDOW_MS: f64 = 5_000.0;

/// A click that is not on a control is rarely meant to send, and counts only for this long.
pub const SHORT_WINDOW_MS: f64 = 1_000.0;

/// A retry, or an agent's next step, starts within this long of the request before it.
const FOLLOW_UP_WINDOW_MS: f64 = 60_000.0;

/// A request for a title or for suggestions starts within this long of the answer's end.
const BACKGROUND_WINDOW_MS: f64 = 10_000.0;

/// A request that starts this soon after another has ended follows from that one.
const CHAINED_MS: f64 = 250.0;

/// A page that polls always has a request pending. Only those that start this soon after a question
/// keep its turn open, and none does for longer than [`MAX_TURN_MS`] unless it is a model's.
const PREPARATION_WINDOW_MS: f64 = 120_000.0;
pub const MAX_TURN_MS: f64 = 600_000.0;

/// How many requests of one turn are remembered.
const MAX_ATTEMPTS: usize = 256;

/// What a gesture was probably meant to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Intent {
    /// A click on nothing in particular.
    Idle,
    /// A button or a link of unknown purpose.
    Control,
    /// Enter in a text box, a submit, or a Send button.
    Send,
    /// A button that stops the answer.
    Stop,
}

/// Whether the person made a gesture's event, or the browser derived it from another.
#[derive(Clone, Copy, PartialEq)]
pub enum GestureOrigin {
    Direct,
    /// The event is the click that follows Enter, or the submit that follows a click.
    Derived,
}

/// Whether a request can carry a question.
#[derive(Clone, Copy, PartialEq)]
pub enum RequestKind {
    /// A request other than a GET, or a message on a socket.
    Sending,
    /// A GET, or an answer that the app reports itself.
    Other,
}

/// A trusted click or key press.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gesture {
    pub at: f64,
    pub intent: Intent,
    /// True if there was text that the gesture may have sent.
    pub has_question: bool,
}

impl Gesture {
    /// Until when the gesture can cause a first request.
    fn window_end(&self) -> f64 {
        match self.intent {
            Intent::Idle => self.at + SHORT_WINDOW_MS,
            _ => self.at + LEAD_WINDOW_MS,
        }
    }
}

/// A gesture and all that followed from it, or a request that no gesture caused.
pub struct TurnState<Question> {
    pub id: u32,
    /// A random number below 1. It decides whether the turn is sampled, and the turn's id in records is
    /// made from it.
    pub random: f64,
    pub is_sampled: bool,
    pub gesture: Option<Gesture>,
    /// What the page looked like at the gesture.
    pub question: Option<Question>,
    /// When the turn first sent something: a request other than a GET, or a message on a socket.
    pub sent_at: Option<f64>,
    /// When the person asked for the answer to stop.
    pub stopped_at: Option<f64>,
    /// True if the screen has been searched for the turn's answer, or must not be.
    pub was_searched: bool,
    /// How many requests and messages the turn has had.
    requests: u32,
    /// When a request that kept the turn open last ended.
    active_at: f64,
    attempts: Vec<Attempt>,
}

impl<Question> TurnState<Question> {
    pub fn is_send(&self) -> bool {
        self.gesture
            .is_some_and(|gesture| gesture.intent == Intent::Send)
    }

    /// Whether the gesture was meant to send, or there was text that it may have sent.
    pub fn is_asking(&self) -> bool {
        self.is_send() || self.gesture.is_some_and(|gesture| gesture.has_question)
    }

    /// When the gesture was made.
    pub fn asked_at(&self) -> Option<f64> {
        self.gesture.map(|gesture| gesture.at)
    }

    pub fn is_reported_by_hand(&self) -> bool {
        self.attempts.iter().any(|attempt| attempt.is_by_hand)
    }

    pub fn has_requests(&self) -> bool {
        self.requests > 0
    }

    /// Whether any of the turn's requests is known to be a model's.
    pub fn has_model_request(&self) -> bool {
        self.models().next().is_some()
    }

    /// Whether the answer has come, or the person has stopped it.
    pub fn is_over(&self) -> bool {
        self.stopped_at.is_some() || self.models().any(Attempt::ends_the_turn)
    }

    /// Whether the turn's gesture can still cause a request.
    pub fn is_open(&self, now: f64) -> bool {
        let Some(gesture) = self.gesture else {
            return false;
        };
        let is_pending = |attempt: &Attempt| {
            attempt.progress.is_pending()
                && self.is_kept_open_by(attempt)
                && (attempt.progress.is_model || now - gesture.at < MAX_TURN_MS)
        };
        let is_under_way =
            now - self.active_at <= LEAD_WINDOW_MS || self.attempts.iter().any(is_pending);
        now <= gesture.window_end() || (is_under_way && !self.is_over())
    }

    /// Counts a request, or a message on a socket.
    pub fn note_request(&mut self, at: f64, kind: RequestKind) {
        self.requests += 1;
        if kind == RequestKind::Sending {
            self.sent_at.get_or_insert(at);
        }
        if !self.is_sampled {
            self.active_at = at;
        }
    }

    pub fn add(&mut self, attempt: Attempt) {
        let oldest_done = self.attempts.iter().position(|old| old.is_recorded);
        if let Some(index) = oldest_done
            && self.attempts.len() >= MAX_ATTEMPTS
        {
            self.attempts.remove(index);
        }
        self.attempts.push(attempt);
    }

    pub fn update(&mut self, id: u32, progress: Progress) {
        let Some(index) = self.index_of(id) else {
            return;
        };
        if let Some(ended_at) = progress.ended_at
            && self.is_kept_open_by(&self.attempts[index])
        {
            self.active_at = self.active_at.max(ended_at);
        }
        self.attempts[index].progress = progress;
    }

    /// Forgets a request that has turned out not to be a model's.
    pub fn remove(&mut self, id: u32, at: f64) {
        if let Some(index) = self.index_of(id)
            && !self.attempts[index].is_recorded
        {
            let attempt = self.attempts.remove(index);
            if self.is_kept_open_by(&attempt) {
                self.active_at = self.active_at.max(at);
            }
        }
    }

    /// Notes that a request's record has been made. The request is remembered for the roles of later
    /// ones.
    pub fn mark_recorded(&mut self, id: u32) {
        if let Some(index) = self.index_of(id) {
            self.attempts[index].is_recorded = true;
        }
    }

    /// What a request is to the turn, as far as is known now.
    pub fn role_of(&self, id: u32) -> Role {
        let mut role = roles::role_of(id, &self.attempts);
        if self.gesture.is_none() {
            role.has_gesture = false;
            role.is_background = false;
        }
        role
    }

    /// Whether a request that has ended could be a title, with the real answer yet to come.
    pub fn is_role_undecided(&self, id: u32, now: f64) -> bool {
        let (Some(gesture), Some(index)) = (self.gesture, self.index_of(id)) else {
            return false;
        };
        let attempt = &self.attempts[index];
        if !attempt.may_be_background() || self.role_of(id).has_other_answer {
            return false;
        }
        let since_end_ms = now - attempt.progress.ended_at.unwrap_or(now);
        let is_rival = |other: &Attempt| {
            other.progress.is_pending() && (other.is_post || other.progress.is_model)
        };
        let has_rival = since_end_ms < FOLLOW_UP_WINDOW_MS && self.attempts.iter().any(is_rival);
        let may_get_rival = now < gesture.window_end()
            || (self.requests > 1 && since_end_ms < BACKGROUND_WINDOW_MS);
        let progress = &attempt.progress;
        if progress.is_aside() || progress.is_unseen() {
            has_rival || may_get_rival
        } else {
            has_rival && progress.is_like_a_heading()
        }
    }

    fn index_of(&self, id: u32) -> Option<usize> {
        self.attempts.iter().rposition(|attempt| attempt.id == id)
    }

    fn models(&self) -> impl DoubleEndedIterator<Item = &Attempt> {
        self.attempts
            .iter()
            .filter(|attempt| attempt.progress.is_model)
    }

    fn has_failed(&self) -> bool {
        self.models()
            .next_back()
            .is_some_and(|last| last.progress.has_failed)
    }

    fn is_kept_open_by(&self, attempt: &Attempt) -> bool {
        let Some(gesture) = self.gesture else {
            return false;
        };
        if attempt.progress.is_model {
            true
        } else if gesture.has_question || gesture.intent == Intent::Send {
            attempt.start_at - gesture.at < PREPARATION_WINDOW_MS
        } else {
            attempt.is_post && attempt.start_at <= gesture.window_end()
        }
    }

    /// Whether a request to this route would be a retry, or the next step after a tool call.
    fn expects_follow_up(&self, now: f64, route: &str) -> bool {
        let last = self.models().rfind(|attempt| !attempt.progress.is_aside());
        last.is_some_and(|last| {
            let progress = &last.progress;
            let is_due = progress.calls_tool || (progress.has_failed && last.route == route);
            let is_recent = |ended_at: f64| now - ended_at < FOLLOW_UP_WINDOW_MS;
            is_due && progress.ended_at.is_some_and(is_recent)
        })
    }

    /// Whether a person is still waiting for this turn's answer.
    fn is_waiting(&self, now: f64, route: &str) -> bool {
        if !self.is_sampled {
            // A turn that is not sampled is not followed, so its next step is expected for as long as
            // one could come.
            return self.is_send() && now - self.active_at < FOLLOW_UP_WINDOW_MS;
        }
        let has_begun = self.is_send() || self.sent_at.is_some() || self.has_model_request();
        !self.is_over() && ((has_begun && self.is_open(now)) || self.expects_follow_up(now, route))
    }

    /// Whether a request at this time follows from this turn's gesture, and not from an earlier turn.
    fn takes_over_from(&self, earlier: &Self, now: f64, route: &str) -> bool {
        let Some(gesture) = self.gesture else {
            return false;
        };
        if self.is_send() || self.has_model_request() {
            return true;
        }
        if gesture.at < earlier.active_at && now - earlier.active_at < CHAINED_MS {
            return false;
        }
        let is_control = gesture.intent != Intent::Idle;
        let is_recent = now - gesture.at < SHORT_WINDOW_MS;
        !earlier.is_waiting(now, route) || earlier.has_failed() || (is_control && is_recent)
    }
}
