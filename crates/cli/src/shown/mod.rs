//! Each result of an analysis as a document and as rows.

mod budgets;
mod diagnosis;
mod estimates;
mod probe;
mod report;
mod slos;
mod waterfall;

const NO_MATCH: &str = "No records match.";
