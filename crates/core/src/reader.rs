//! Models a person who starts to read at the first answer text, and stops only when the text runs out.

/// How fast a person reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// Characters a second, spaces included.
    pub chars_per_s: f64,
    /// Characters a second of Han, kana and hangul, where one character says more.
    pub dense_chars_per_s: f64,
}

impl Default for Pace {
    /// 250 words a minute.
    fn default() -> Self {
        Self {
            chars_per_s: 24.0,
            dense_chars_per_s: 7.0,
        }
    }
}

impl Pace {
    /// How long one character takes to read.
    #[inline]
    pub fn ms_for(&self, character: char) -> f64 {
        let is_dense = matches!(
            u32::from(character),
            0x1100..=0x11ff // hangul jamo
            | 0x3040..=0x9fff // kana, Han
            | 0xac00..=0xd7af // hangul syllables
            | 0xf900..=0xfaff // compatibility Han
            | 0xff66..=0xff9f // half-width kana
            | 0x20000..=0x3ffff // rare Han
        );
        let chars_per_s = if is_dense {
            self.dense_chars_per_s
        } else {
            self.chars_per_s
        };
        1000.0 / chars_per_s
    }
}

/// Adds up the time in which a reader had nothing left to read.
///
/// ```
/// use firstink_core::Reader;
///
/// let mut reader = Reader::default();
/// // The first text comes at 500 ms and takes 200 ms to read. The next comes at 1,000 ms.
/// reader.supply(500.0, 200.0);
/// reader.supply(1_000.0, 200.0);
///
/// assert_eq!(reader.starved_ms(None), Some(300.0));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader {
    /// When the reader will have read all the text so far.
    done_at_ms: Option<f64>,
    starved_ms: f64,
}

impl Reader {
    /// Gives the reader more text, which arrives at `at_ms` and takes `reading_ms` to read.
    pub fn supply(&mut self, at_ms: f64, reading_ms: f64) {
        let done_at_ms = self.done_at_ms.unwrap_or(at_ms);
        self.starved_ms += (at_ms - done_at_ms).max(0.0);
        self.done_at_ms = Some(done_at_ms.max(at_ms) + reading_ms);
    }

    /// The time starved, or `None` before any text. If the answer broke off, the reader was still
    /// waiting for more until `cut_off_at_ms`.
    pub fn starved_ms(&self, cut_off_at_ms: Option<f64>) -> Option<f64> {
        let done_at_ms = self.done_at_ms?;
        let last_wait_ms = match cut_off_at_ms {
            Some(at_ms) => (at_ms - done_at_ms).max(0.0),
            None => 0.0,
        };
        Some(self.starved_ms + last_wait_ms)
    }
}
