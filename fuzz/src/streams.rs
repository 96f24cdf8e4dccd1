//! Where a stream is cut must make no difference.

use firstink_core::{Ending, Field, Millis, Options, Timeline};

use crate::framing::Framing;

/// The input's length picks how long its parts are, so that an input is nothing but a stream.
fn whole_and_cut(input: &[u8]) -> [std::slice::Chunks<'_, u8>; 2] {
    [input.len().max(1), 1 + input.len() % 7].map(|length| input.chunks(length))
}

/// All framings, and the dialects behind them.
pub fn framing(input: &[u8]) {
    let [whole, cut] = whole_and_cut(input).map(|parts| {
        let (mut framing, mut events) = (Framing::default(), Vec::new());
        let mut keep = |name: &[u8], data: &[u8]| {
            events.push([name, data].map(|it| it.escape_ascii().to_string()))
        };
        parts.for_each(|part| framing.push(part, &mut keep));
        framing.close(&mut keep);
        events
    });
    assert_eq!(whole, cut);

    let [whole, cut] = whole_and_cut(input).map(|parts| {
        let mut timeline = Timeline::new(Options::default());
        if input.len().is_multiple_of(3) {
            timeline.accept_plain_text("text/event-stream");
        }
        (1..)
            .zip(parts)
            .for_each(|(step, part)| timeline.chunk(Millis(f64::from(step) * 30.0), part));
        let record = timeline.finish(Millis(1e7), Ending::Closed);
        crate::assert_storable(&record);
        use Field::{
            ContentChars, Dialect, InputTokens, Model, Outcome, OutputTokens, ReasoningChars,
        };
        [
            Dialect,
            Outcome,
            Model,
            ContentChars,
            ReasoningChars,
            InputTokens,
            OutputTokens,
        ]
        .map(|it| record.get(it).cloned())
    });
    // Plain text is believed at once, and may be taken back.
    assert!(
        whole == cut || input.len().is_multiple_of(3),
        "{whole:?} {cut:?}"
    );
}
