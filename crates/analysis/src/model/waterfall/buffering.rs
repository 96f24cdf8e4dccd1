//! Whether a stream was held back on its way. The field `buffered` is not enough, because an answer
//! may be too short to set it.

use firstink_core::{Field, Record};

use crate::model::point::first_token_ms;

/// A stream that arrives in one read counts as buffered from this many events on. A model may have
/// sent fewer at once.
const MIN_HELD_EVENTS: f64 = 4.0;

/// Text that arrives within this time has arrived at once.
const AT_ONCE_MS: f64 = 10.0;

/// Text that is sent within this time may arrive at once without any buffering.
const MIN_SENDING_MS: f64 = 100.0;

/// The value of `buffered` for a stream that has arrived all at once.
pub const WHOLE: &str = "whole";

/// How the stream was buffered before it reached `record`, by what that record alone shows.
pub fn seen_in(record: &Record) -> Option<&str> {
    let is_one_read = record.number(Field::Chunks) == Some(1.0);
    let has_many_events = record.number(Field::Events) >= Some(MIN_HELD_EVENTS);
    let by_reads = (is_one_read && has_many_events).then_some(WHOLE);
    record.text(Field::Buffered).or(by_reads)
}

/// How the stream was buffered between two vantage points. `inner` is `None` for a server with no record.
pub fn between<'a>(outer: &'a Record, inner: Option<&Record>) -> Option<&'a str> {
    let is_late = inner.and_then(|inner| came_once_all_was_sent(outer, inner)) == Some(true);
    let how = seen_in(outer).or(is_late.then_some(WHOLE))?;
    let further_in = inner.and_then(seen_in);
    let was_so_already = further_in == Some(how) || further_in == Some(WHOLE);
    (!was_so_already).then_some(how)
}

fn came_once_all_was_sent(outer: &Record, inner: &Record) -> Option<bool> {
    let arrived_ms = first_token_ms(outer)?;
    let came_at_once = outer.number(Field::LastTokenMs)? - arrived_ms < AT_ONCE_MS;
    let last_sent_ms = inner
        .number(Field::LastTokenMs)
        .or(inner.number(Field::TotalMs))?;
    let was_streamed = last_sent_ms - first_token_ms(inner)? > MIN_SENDING_MS;
    Some(came_at_once && was_streamed && arrived_ms >= last_sent_ms)
}
