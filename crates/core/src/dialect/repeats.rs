//! Some servers send all the text so far where a delta belongs, in every event or only in the last.
//! This module removes the repeats. It compares hashes, so that the text need not be kept.

/// A repeat of this many bytes is no coincidence. A shorter one may be: "ha" can go on with "haha".
const CERTAIN_REPEAT_BYTES: usize = 16;

/// A repeat this short, with nothing after it, was more likely a coincidence: "2" and "20" make "220".
const COINCIDENCE_CHARS: usize = 2;

/// So many bytes of short repeats in a row are no coincidence either.
const MAX_POSSIBLE_REPEAT_BYTES: usize = 256;

#[derive(Default)]
pub(crate) struct Repeats {
    // These three describe all the text so far.
    length: usize,
    hash: u32,
    pieces: u32,
    /// Short repeats that have been taken out. They are put back if a true delta follows.
    possible_repeats: String,
    /// A long repeat has come, so a piece that repeats nothing starts another message.
    is_cumulative: bool,
}

impl Repeats {
    /// Removes from `piece` the text that has come before.
    pub fn remove_from(&mut self, piece: &mut String) {
        if piece.is_empty() {
            return;
        }
        if let Some((old, new)) = self.split_repeat(piece) {
            self.is_cumulative |= old.len() >= CERTAIN_REPEAT_BYTES;
            self.possible_repeats.push_str(old);
            *piece = new.into();
        } else if self.is_cumulative {
            *self = Self::default();
        } else if !self.possible_repeats.is_empty() {
            *piece = std::mem::take(&mut self.possible_repeats) + piece;
        }
        if self.is_cumulative || self.possible_repeats.len() > MAX_POSSIBLE_REPEAT_BYTES {
            self.is_cumulative = true;
            self.possible_repeats.clear();
        }
        self.note(piece);
    }

    /// Whether a piece is too short to repeat anything, in a stream that has not repeated.
    pub fn is_plain_delta(&self, piece: &str) -> bool {
        (1..self.length).contains(&piece.len())
            && !self.is_cumulative
            && self.possible_repeats.is_empty()
    }

    /// Takes note of new text.
    pub fn note(&mut self, piece: &str) {
        self.length = self.length.saturating_add(piece.len());
        self.pieces = self.pieces.saturating_add(1);
        self.hash = continue_hash(self.hash, piece);
    }

    /// Returns the text that was removed by mistake. Call this when the stream has ended.
    pub fn take_false_repeats(&mut self) -> String {
        let possible_repeats = std::mem::take(&mut self.possible_repeats);
        if possible_repeats.chars().count() <= COINCIDENCE_CHARS {
            possible_repeats
        } else {
            String::new()
        }
    }

    /// The text so far and the rest, if a piece starts with the text so far.
    fn split_repeat<'a>(&self, piece: &'a str) -> Option<(&'a str, &'a str)> {
        let (old, new) = piece.split_at_checked(self.length)?;
        // The same token twice is ordinary, and so is "haha" after "ha" and "ha".
        let has_repeated = self.is_cumulative || !self.possible_repeats.is_empty();
        let is_coincidence = new.is_empty()
            && !has_repeated
            && (self.pieces < 2 || old.len() < CERTAIN_REPEAT_BYTES);
        let is_repeat = !old.is_empty() && !is_coincidence && continue_hash(0, old) == self.hash;
        is_repeat.then_some((old, new))
    }
}

/// Continues an FNV-1a hash with more text.
fn continue_hash(hash: u32, text: &str) -> u32 {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    text.bytes().fold(hash, step)
}
