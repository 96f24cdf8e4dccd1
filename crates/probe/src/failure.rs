//! Why a request has no whole answer.

use firstink_net::causes;

pub struct Failure {
    /// The record's `error_type`.
    pub kind: &'static str,
    pub cause: String,
}

impl Failure {
    /// Returns a function for `map_err`, which turns an error into a failure of this kind.
    pub fn of<E: std::error::Error>(kind: &'static str) -> impl Fn(E) -> Self {
        move |error| Self {
            kind,
            cause: causes(&error),
        }
    }
}

impl From<hyper::Error> for Failure {
    fn from(error: hyper::Error) -> Self {
        if error.is_parse() {
            return Self {
                kind: "network",
                cause: "the answer is not HTTP; is it an https URL?".into(),
            };
        }
        Self::of("network")(error)
    }
}
