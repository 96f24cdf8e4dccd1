//! Detects whether something on the way buffered the stream.
//!
//! A lump is a run of reads that come almost at once. A proxy or a compressor releases a large lump
//! with many events, after a silence in which a model could have written them. A short answer, a fast
//! model, a provider with few large events and a blocked reader each lack one of those signs.

/// Reads closer than this are one lump.
const SAME_LUMP_MS: f64 = 8.0;

/// A stream with fewer events than this is too short to judge.
const MIN_EVENTS: u32 = 16;

/// Buffers hold 4 KB or more, less the headers.
const MIN_LUMP_BYTES: usize = 3_500;
const MIN_LUMP_EVENTS: u32 = 4;

/// No model sends events this close together, on average.
const DENSE_MS_PER_EVENT: f64 = 0.15;

/// The silence before a lump is at least this long, and this long for each of its events.
const MIN_SILENCE_MS: f64 = 80.0;
const MIN_SILENCE_MS_PER_EVENT: f64 = 2.0;

/// A lump that is read this soon after the reader was blocked may have piled up meanwhile.
const AFTER_BLOCK_MS: f64 = 30.0;

#[derive(Clone, Copy, Default)]
struct Lump {
    /// The silence before the lump.
    silence_ms: f64,
    from_ms: f64,
    to_ms: f64,
    bytes: usize,
    events: u32,
    follows_a_block: bool,
}

impl Lump {
    fn was_held(&self) -> bool {
        let events = f64::from(self.events);
        !self.follows_a_block
            && self.events >= MIN_LUMP_EVENTS
            && self.to_ms - self.from_ms <= SAME_LUMP_MS.max(events * DENSE_MS_PER_EVENT)
            && self.silence_ms >= MIN_SILENCE_MS.max(events * MIN_SILENCE_MS_PER_EVENT)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Lumps {
    current: Lump,
    // These four totals leave out the current lump.
    lumps: u32,
    held_lumps: u32,
    held_events: u32,
    events: u32,
    pub blocked_until_ms: Option<f64>,
}

impl Lumps {
    pub fn add(&mut self, at_ms: f64, bytes: usize, events: u32) {
        let silence_ms = at_ms - self.current.to_ms;
        // A browser may take longer than `SAME_LUMP_MS` between the reads of one large lump.
        // Such a read has more events than its silence could make, or keeps a held lump dense.
        let count = f64::from(events);
        let is_near = silence_ms <= SAME_LUMP_MS.max(count * MIN_SILENCE_MS_PER_EVENT);
        let is_dense = at_ms - self.current.from_ms
            <= (f64::from(self.current.events) + count) * DENSE_MS_PER_EVENT;
        let is_first_read = self.current.bytes == 0;
        let continues_lump = is_near || (is_dense && self.current.was_held());
        if is_first_read || !continues_lump {
            self.close_lump();
            let follows_a_block = self
                .blocked_until_ms
                .is_some_and(|until_ms| at_ms - until_ms < AFTER_BLOCK_MS);
            self.current = Lump {
                silence_ms,
                from_ms: at_ms,
                follows_a_block,
                ..Lump::default()
            };
        }
        self.current.to_ms = at_ms;
        self.current.bytes = self.current.bytes.saturating_add(bytes);
        self.current.events = self.current.events.saturating_add(events);
    }

    fn close_lump(&mut self) {
        let lump = &self.current;
        if lump.events > 0 {
            self.lumps = self.lumps.saturating_add(1);
        }
        self.events = self.events.saturating_add(lump.events);
        let fills_a_buffer = lump.bytes >= MIN_LUMP_BYTES;
        let may_be_whole_answer = self.lumps == 1 && lump.events >= MIN_EVENTS;
        if lump.was_held() && (fills_a_buffer || may_be_whole_answer) {
            self.held_lumps += 1;
            self.held_events = self.held_events.saturating_add(lump.events);
        }
    }

    /// The record's `buffered`; empty if nothing held the stream.
    pub fn verdict(mut self) -> &'static str {
        self.close_lump();
        if self.events < MIN_EVENTS || self.held_events <= self.events / 2 {
            return "";
        }
        match (self.lumps, self.held_lumps) {
            (1, 1) => "whole",
            // One held lump of two is enough, because the last lump is only what was left over.
            (2, 1) | (_, 2..) => "lumps",
            _ => "",
        }
    }
}
