//! What each dialect's file declares.

use super::event::Event;
use super::output::Output;

pub(crate) struct Dialect {
    /// The record's `dialect`.
    pub name: &'static str,
    /// Conditions that only this dialect's events meet, separated by spaces. The first event that
    /// meets one of them decides the dialect of its stream.
    pub signatures: &'static str,
    /// Reads one event into the output.
    pub read: fn(&Event, &mut Output),
    /// True if a complete stream has an end marker, so that a stream without it is truncated. If
    /// this is false, a clean close counts as the end.
    pub marks_its_end: bool,
}
