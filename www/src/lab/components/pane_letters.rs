use crate::lab::setup::MAX_PANES;

/// What the panes are called.
pub const PANE_LETTERS: [&str; MAX_PANES] = ["A", "B", "C", "D"];
