//! Detects the end of an answer when a relay passes on a dialect's text, and then sends a closing
//! message of its own.

use crate::search::{END_MARKER_WITHIN_MS, is_keep_alive, reports_an_error};

/// What has followed an answer's text on a shared connection.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Closing {
    #[default]
    NoText,
    /// Nothing has followed the text that came at this time.
    TextAt(f64),
    /// Another message has followed the last text at once.
    Done,
    /// A message has reported an error after the last text.
    Failed,
    /// More text followed such a message, so other messages do not mark the end on this connection.
    Unknowable,
}

impl Closing {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Done | Self::Failed)
    }

    pub fn note_text(&mut self, at: f64) {
        *self = match self {
            Self::NoText | Self::TextAt(_) => Self::TextAt(at),
            Self::Done | Self::Failed | Self::Unknowable => Self::Unknowable,
        };
    }

    /// Notes a message that brings no text.
    pub fn note_other(&mut self, at: f64, message: &[u8]) {
        match *self {
            Self::TextAt(_) | Self::Done if reports_an_error(message) => *self = Self::Failed,
            Self::TextAt(text_at)
                if at - text_at < END_MARKER_WITHIN_MS && !is_keep_alive(message) =>
            {
                *self = Self::Done;
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Closing;

    const STATUS: &[u8] = br#"{"final":true}"#;

    #[test]
    fn only_a_message_right_after_the_text_closes_it() {
        let mut closing = Closing::default();
        closing.note_other(10.0, STATUS);
        closing.note_text(100.0);
        closing.note_other(110.0, b"ping");
        closing.note_other(900.0, STATUS);
        assert_eq!(closing, Closing::TextAt(100.0));
        closing.note_text(1000.0);
        closing.note_other(1030.0, STATUS);
        assert_eq!(closing, Closing::Done);
        closing.note_other(1040.0, br#"{"type":"error"}"#);
        assert_eq!(closing, Closing::Failed);
    }

    #[test]
    fn messages_in_the_middle_of_the_text_close_nothing() {
        let mut closing = Closing::default();
        for at in [100.0, 200.0] {
            closing.note_text(at);
            closing.note_other(at + 10.0, STATUS);
        }
        assert_eq!(closing, Closing::Unknowable);
    }
}
