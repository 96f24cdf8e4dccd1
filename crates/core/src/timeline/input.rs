//! The types in which a caller tells a timeline what has happened.

/// Milliseconds from the start of the request.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Millis(pub f64);

/// How a stream stopped, as its transport saw it. The record's outcome also depends on the bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The server closed it.
    Closed,
    /// The connection failed.
    Failed,
    /// The app's own time limit ran out.
    TimedOut,
    /// The app cancelled it.
    Aborted,
    /// Nobody is looking any more. Also stands for "still open" in a snapshot.
    Abandoned,
}

/// The two kinds of text that a model streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// Thinking, or a summary of it.
    Reasoning,
    /// The answer.
    Content,
}
