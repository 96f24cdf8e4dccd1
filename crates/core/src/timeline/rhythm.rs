//! The shape of an answer without its text, in bounded memory.

use crate::record::{Beat, MAX_BEATS, tenths};

/// This many of the longest gaps are never merged away.
const KEPT_GAPS: usize = 20;

#[derive(Default)]
pub(super) struct Rhythm {
    beats: Vec<Beat>,
    /// The time and the character counts that `beats` adds up to.
    at_ms: f64,
    reasoning_chars: u32,
    content_chars: u32,
}

impl Rhythm {
    /// Adds one read. The character counts are totals since the start of the answer.
    pub fn add(&mut self, at_ms: f64, reasoning_chars: u32, content_chars: u32) {
        // Rounding the stamps, not the gaps, keeps the error from adding up.
        let at_ms = tenths(at_ms);
        self.beats.push(Beat {
            gap_ms: at_ms - self.at_ms,
            reasoning_chars: reasoning_chars - self.reasoning_chars,
            content_chars: content_chars - self.content_chars,
            reads: 1,
            span_ms: 0.0,
        });
        self.at_ms = at_ms;
        self.reasoning_chars = reasoning_chars;
        self.content_chars = content_chars;
        if self.beats.len() >= 4 * MAX_BEATS {
            shorten(&mut self.beats);
        }
    }

    pub fn turn_content_into_reasoning(&mut self) {
        for beat in &mut self.beats {
            beat.reasoning_chars += std::mem::take(&mut beat.content_chars);
        }
        self.reasoning_chars += std::mem::take(&mut self.content_chars);
    }

    pub fn beats(&self) -> Vec<Beat> {
        let mut beats = self.beats.clone();
        shorten(&mut beats);
        for beat in &mut beats {
            beat.gap_ms = tenths(beat.gap_ms);
            beat.span_ms = tenths(beat.span_ms);
        }
        beats
    }
}

/// Merges neighbours into runs of about equal numbers of reads, until at most [`MAX_BEATS`] are left.
/// The first answer text and each of the longest gaps always start a run.
fn shorten(beats: &mut Vec<Beat>) {
    let reads = beats
        .iter()
        .fold(0, |reads, beat| beat.reads.saturating_add(reads));
    let mut max_reads = reads / MAX_BEATS as u32;
    while beats.len() > MAX_BEATS {
        max_reads = max_reads.saturating_add(1 + max_reads / 4);
        let mut shortest_kept = shortest_kept_gap(beats);
        let mut has_content = beats.first().is_some_and(|first| first.content_chars > 0);
        // `dedup_by` removes `beat` if the closure returns true. `run` is the entry before it.
        beats.dedup_by(|beat, run| {
            let is_kept_tie = beat.gap_ms == shortest_kept.ms && shortest_kept.ties > 0;
            if is_kept_tie {
                shortest_kept.ties -= 1;
            }
            let is_gap_kept = is_kept_tie || beat.gap_ms > shortest_kept.ms;
            let is_first_content = !has_content && beat.content_chars > 0;
            has_content |= is_first_content;
            let reads = run.reads.saturating_add(beat.reads);
            if is_first_content || is_gap_kept || reads > max_reads {
                return false;
            }
            run.reads = reads;
            run.span_ms += beat.gap_ms + beat.span_ms;
            run.reasoning_chars += beat.reasoning_chars;
            run.content_chars += beat.content_chars;
            true
        });
    }
}

/// The shortest of the [`KEPT_GAPS`] longest gaps.
struct ShortestKeptGap {
    ms: f64,
    /// How many of the kept gaps are exactly this long.
    ties: usize,
}

fn shortest_kept_gap(beats: &[Beat]) -> ShortestKeptGap {
    // The longest gaps are kept in falling order, by insertion.
    let mut longest = [0.0; KEPT_GAPS];
    for beat in beats.iter().skip(1) {
        let mut gap_ms = beat.gap_ms;
        if gap_ms > longest[KEPT_GAPS - 1] {
            for slot in &mut longest {
                if gap_ms > *slot {
                    std::mem::swap(slot, &mut gap_ms);
                }
            }
        }
    }
    let ms = longest[KEPT_GAPS - 1];
    let ties = longest.iter().filter(|&&gap_ms| gap_ms == ms).count();
    ShortestKeptGap { ms, ties }
}
