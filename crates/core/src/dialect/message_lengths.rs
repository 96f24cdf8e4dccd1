//! Remembers how much of each message has been counted, for streams in which every event repeats
//! its whole message.

/// How many messages are remembered. Parallel branches interleave theirs.
const MAX_MESSAGES: usize = 16;

#[derive(Clone, Copy, Default)]
pub(crate) struct Length {
    pub reasoning_bytes: usize,
    pub content_bytes: usize,
}

#[derive(Default)]
pub(crate) struct MessageLengths {
    /// Each message's id and length. The message that grew last comes last.
    messages: Vec<(Vec<u8>, Length)>,
}

impl MessageLengths {
    /// Notes the new length of a message, and returns the one before. That is zero for a new message.
    pub fn replace(&mut self, id: &[u8], length: Length) -> Length {
        let mut previous = Length::default();
        if let Some(index) = self.messages.iter().position(|(known, _)| known == id) {
            (_, previous) = self.messages.remove(index);
        }
        if self.messages.len() >= MAX_MESSAGES {
            self.messages.remove(0);
        }
        self.messages.push((id.into(), length));
        previous
    }
}
