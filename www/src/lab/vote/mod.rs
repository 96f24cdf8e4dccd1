//! A blind comparison of the first two panes.

mod ballot;
mod page;
mod results;
mod sheet;
mod tally;
mod use_votes;

pub use page::VotePage;

/// One person's answer in one round.
#[derive(Clone, Debug, PartialEq)]
struct Vote {
    id: String,
    time: String,
    /// A random name for the browser.
    voter: String,
    /// Stands for the stream, the texts, the look and both panes. Only votes on the same are counted together.
    test: String,
    /// The `variant` labels of the two panes.
    variants: [String; 2],
    /// Each is an index into `variants`.
    shown_first: usize,
    felt_faster: usize,
}
