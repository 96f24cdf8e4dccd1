//! Puts an error into words.

use std::error::Error;

/// Joins an error's message and those of all its causes, with colons between them.
pub fn causes(error: &dyn Error) -> String {
    let mut message = error.to_string();
    let mut source = error.source();
    while let Some(cause) = source {
        message += &format!(": {cause}");
        source = cause.source();
    }
    message
}
