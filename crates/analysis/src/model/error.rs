//! Why a query has no answer.

/// Why a query cannot be run. The message says what would be accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidQuery(pub(crate) String);

/// Why an analysis has stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    /// The query cannot be answered as it was asked.
    #[error(transparent)]
    Invalid(#[from] InvalidQuery),
    /// The caller no longer waits for the answer.
    #[error("the query was cancelled")]
    Cancelled,
    /// The rows cannot be read, for this cause.
    #[error("{0}")]
    Unreadable(String),
}
