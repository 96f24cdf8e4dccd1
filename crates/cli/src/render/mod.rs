//! Turns each result of an analysis into a document and into rows of CSV.

mod budgets;
mod diagnosis;
mod estimates;
mod format;
mod patience;
mod probe;
mod report;
mod slos;
mod waterfall;

const NO_MATCH: &str = "No records match.";
const LOWER_BOUND: &str = "≥ Too many gave up for this to be known. It is at least so much.";
