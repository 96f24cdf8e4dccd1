//! How a framing hands over the events that it finds.

/// A callback that takes an event's name, which is empty if it has none, and then its data.
pub(crate) type Emit<'a> = &'a mut dyn FnMut(&[u8], &[u8]);
