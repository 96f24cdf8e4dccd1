//! A blind comparison of the first two panes.

mod audience;
mod ballot;
mod comparison;
mod page;
mod results;
mod sheet;
mod tally;
mod use_votes;

pub use audience::use_audience;
pub use page::VotePage;
