//! Answers on a WebSocket. The socket outlives them, so their starts and ends must be inferred.

use firstink_core::Ending;
use wasm_bindgen::JsValue;

use super::Engine;
use crate::answer::Answer;

/// An answer is over when its dialect's end has come and nothing has followed for this long. Usage
/// can come after the finish reason.
const LINGER_MS: f64 = 250.0;

impl Engine {
    /// A socket carries one answer at a time. Returns false if a message that the app has sent is no
    /// new question, but something said during an answer.
    pub(super) fn admit_to_socket(&mut self, new: &Answer) -> bool {
        let is_rival =
            |old: &&Answer| old.socket.is_some() && old.socket == new.socket && old.end.is_none();
        let Some(old) = self.answers.iter().find(is_rival) else {
            return true;
        };
        let is_asked_anew = new
            .turn
            .gesture_at
            .is_some_and(|at| at > old.last_read_at + LINGER_MS);
        if !old.timeline.is_model() {
            self.dismiss(old.id, "superseded");
        } else if old.timeline.has_ended() || is_asked_anew {
            self.end(
                old.id,
                old.last_read_at,
                Ending::Closed,
                &JsValue::UNDEFINED,
            );
        } else {
            return false;
        }
        true
    }

    pub(super) fn end_socket_answers(&mut self, now: f64) {
        let is_over = |answer: &&Answer| {
            answer.socket.is_some() && answer.end.is_none() && answer.timeline.has_ended()
        };
        if let Some(answer) = self
            .answers
            .iter()
            .filter(is_over)
            .find(|answer| now - answer.last_read_at > LINGER_MS)
        {
            self.end(
                answer.id,
                answer.last_read_at,
                Ending::Closed,
                &JsValue::UNDEFINED,
            );
        }
    }
}
