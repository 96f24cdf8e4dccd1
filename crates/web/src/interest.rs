//! The kit's reply to a message from a tap.

/// What the kit wants of the rest of a connection. `js/tap/hub.js` reads these numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interest {
    /// The kit wants nothing more.
    #[default]
    None = 0,
    /// The kit wants every chunk, even if the app does not read them.
    All = 1,
    /// The kit wants the chunks that the app reads, though it may have no use for them.
    Maybe = 2,
}
