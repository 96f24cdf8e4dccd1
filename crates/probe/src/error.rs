//! The error of a probe that cannot do what was asked.

/// Why the probe cannot do what was asked. The message holds no key and no text of a log.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ProbeError(String);

impl From<String> for ProbeError {
    fn from(message: String) -> Self {
        Self(message)
    }
}

impl From<&str> for ProbeError {
    fn from(message: &str) -> Self {
        Self(message.into())
    }
}
