//! Some servers send all the text so far where a delta belongs, in every event or only in the last.
//! This takes the repeats out. It goes by a hash, so that the text need not be kept.

/// A repeat of this many bytes is no coincidence. A shorter one may be: "ha" can go on with "haha".
const SURE_BYTES: usize = 16;

/// A repeat this short, with nothing after it, was more likely a coincidence: "2" and "20" make "220".
const COINCIDENCE_CHARS: usize = 2;

#[derive(Default)]
pub(crate) struct Repeats {
    /// Of all the text so far.
    length: usize,
    hash: u32,
    pieces: u32,
    /// Short repeats that have been taken out. They are put back if a true delta follows.
    doubtful: String,
    /// A long repeat has come, so a piece that repeats nothing starts another message.
    is_sure: bool,
}

impl Repeats {
    /// Leaves of `piece` what is new.
    pub fn remove_from(&mut self, piece: &mut String) {
        if piece.is_empty() {
            return;
        }
        if let Some((old, new)) = self.split_repeat(piece) {
            self.is_sure |= old.len() >= SURE_BYTES;
            self.doubtful.push_str(old);
            *piece = new.into();
        } else if self.is_sure {
            *self = Self::default();
        } else if !self.doubtful.is_empty() {
            *piece = std::mem::take(&mut self.doubtful) + piece;
        }
        if self.is_sure || self.doubtful.len() > SURE_BYTES * SURE_BYTES {
            self.is_sure = true;
            self.doubtful.clear();
        }
        self.note(piece);
    }

    /// Whether a piece is too short to repeat anything, in a stream that has not repeated.
    pub fn is_plain_delta(&self, piece: &str) -> bool {
        (1..self.length).contains(&piece.len()) && !self.is_sure && self.doubtful.is_empty()
    }

    /// Takes note of new text.
    pub fn note(&mut self, piece: &str) {
        self.length = self.length.saturating_add(piece.len());
        self.pieces = self.pieces.saturating_add(1);
        self.hash = continue_hash(self.hash, piece);
    }

    /// What was taken out by mistake, now that the text has ended.
    pub fn take_mistaken(&mut self) -> String {
        let doubtful = std::mem::take(&mut self.doubtful);
        if doubtful.chars().count() <= COINCIDENCE_CHARS {
            doubtful
        } else {
            String::new()
        }
    }

    /// The text so far and the rest, if a piece starts with the text so far.
    fn split_repeat<'a>(&self, piece: &'a str) -> Option<(&'a str, &'a str)> {
        let (old, new) = piece.split_at_checked(self.length)?;
        // The same token twice is ordinary, and so is "haha" after "ha" and "ha".
        let has_repeated = self.is_sure || !self.doubtful.is_empty();
        let is_echo =
            new.is_empty() && !has_repeated && (self.pieces < 2 || old.len() < SURE_BYTES);
        let is_repeat = !old.is_empty() && !is_echo && continue_hash(0, old) == self.hash;
        is_repeat.then_some((old, new))
    }
}

/// FNV-1a.
fn continue_hash(hash: u32, text: &str) -> u32 {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    text.bytes().fold(hash, step)
}
