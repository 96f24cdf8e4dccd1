//! Whether something on the way held the stream back. A proxy or a compressor releases many events
//! at once, after a silence in which a model could have written them. A short answer, a fast model,
//! a provider with few large events and a blocked reader each lack one of those signs.

/// Reads closer than this are one lump.
const SAME_LUMP_MS: f64 = 8.0;

/// Fewer events than this prove nothing.
const MIN_EVENTS: u32 = 16;

/// Buffers hold 4 KB or more, less the headers.
const MIN_LUMP_BYTES: usize = 3_500;
const MIN_LUMP_EVENTS: u32 = 4;

/// No model sends events this close together, on average.
const DENSE_MS_PER_EVENT: f64 = 0.15;

/// The silence before a lump is at least this long, and this long for each of its events.
const MIN_SILENCE_MS: f64 = 80.0;
const MIN_SILENCE_MS_PER_EVENT: f64 = 2.0;

/// A lump that is read this soon after a block may have piled up during it.
const AFTER_BLOCK_MS: f64 = 30.0;

#[derive(Clone, Copy, Default)]
struct Lump {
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
    /// These count the lumps before the current one.
    lumps: u32,
    held: u32,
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
        if !(is_near || (is_dense && self.current.was_held())) || self.current.bytes == 0 {
            self.close();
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

    fn close(&mut self) {
        let lump = &self.current;
        self.lumps = self.lumps.saturating_add((lump.events > 0).into());
        self.events = self.events.saturating_add(lump.events);
        if lump.was_held()
            && (lump.bytes >= MIN_LUMP_BYTES || (self.lumps == 1 && lump.events >= MIN_EVENTS))
        {
            self.held += 1;
            self.held_events = self.held_events.saturating_add(lump.events);
        }
    }

    /// The record's `buffered`; empty if nothing held the stream.
    pub fn verdict(mut self) -> &'static str {
        self.close();
        match (self.lumps, self.held) {
            _ if self.events < MIN_EVENTS || self.held_events <= self.events / 2 => "",
            (1, 1) => "whole",
            // The last lump is whatever was left.
            (2, 1) | (_, 2..) => "lumps",
            _ => "",
        }
    }
}
