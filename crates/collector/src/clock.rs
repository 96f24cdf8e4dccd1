//! The collector's one source of Unix time.

/// Returns the Unix time in whole milliseconds, as a record's `received` holds it.
pub fn now_ms() -> f64 {
    firstink_net::unix_ms().unwrap_or(0.0).floor()
}
