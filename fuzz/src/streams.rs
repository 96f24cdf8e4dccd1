//! Where a stream is cut must make no difference.

use std::slice::Chunks;

use firstink_core::{Ending, Field, Millis, Options, Timeline, Value};

use crate::framing::Framing;

/// The fields that depend only on a stream's bytes, and not on when they came.
const UNTIMED_FIELDS: [Field; 7] = [
    Field::Dialect,
    Field::Outcome,
    Field::Model,
    Field::ContentChars,
    Field::ReasoningChars,
    Field::InputTokens,
    Field::OutputTokens,
];

/// Checks all framings, and the dialects behind them.
pub fn framing(input: &[u8]) {
    // The input's length picks the options, so that an input is nothing but a stream.
    let whole = input.chunks(input.len().max(1));
    let cut = input.chunks(1 + input.len() % 7);
    let content_type = input.len().is_multiple_of(3).then_some("text/event-stream");

    assert_eq!(events(whole.clone()), events(cut.clone()));

    let from_whole = untimed_fields(whole, content_type);
    let from_cut = untimed_fields(cut, content_type);
    // Plain text is believed at once and may be taken back, so there the cuts can matter.
    if content_type.is_none() {
        assert_eq!(from_whole, from_cut);
    }
}

/// The name and the data of each event.
fn events(reads: Chunks<u8>) -> Vec<(String, String)> {
    let mut framing = Framing::default();
    let mut events = Vec::new();
    let mut keep = |name: &[u8], data: &[u8]| {
        events.push((
            name.escape_ascii().to_string(),
            data.escape_ascii().to_string(),
        ));
    };
    for read in reads {
        framing.push(read, &mut keep);
    }
    framing.close(&mut keep);
    events
}

/// With a content type, the timeline accepts plain text.
fn untimed_fields(reads: Chunks<u8>, content_type: Option<&str>) -> [Option<Value>; 7] {
    let mut timeline = Timeline::new(Options::default());
    if let Some(content_type) = content_type {
        timeline.accept_plain_text(content_type);
    }
    for (step, read) in (1..).zip(reads) {
        timeline.chunk(Millis(f64::from(step) * 30.0), read);
    }
    let record = timeline.finish(Millis(1e7), Ending::Closed);
    crate::assert_storable(&record);
    UNTIMED_FIELDS.map(|field| record.get(field).cloned())
}
