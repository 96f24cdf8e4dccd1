//! Limits how many records each address may send in a second.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::StatusCode;
use governor::{DefaultKeyedRateLimiter, Quota};

use crate::error::ApiError;

/// A sender may use up the allowance of this many seconds at once.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(10).unwrap();

/// After this many batches, the addresses that are within their allowance are forgotten.
const BATCHES_PER_CLEANUP: usize = 4096;

pub struct RateLimit {
    /// The setting's name, which errors quote.
    setting: &'static str,
    /// Records a second.
    rate: NonZeroU32,
    burst: NonZeroU32,
    limiter: DefaultKeyedRateLimiter<Option<IpAddr>>,
    batch_count: AtomicUsize,
}

impl RateLimit {
    pub fn new(setting: &'static str, rate: NonZeroU32) -> Self {
        let burst = rate.saturating_mul(BURST_SECONDS);
        let quota = Quota::per_second(rate).allow_burst(burst);
        Self {
            setting,
            rate,
            burst,
            limiter: DefaultKeyedRateLimiter::keyed(quota),
            batch_count: AtomicUsize::new(0),
        }
    }

    /// Counts a batch of `count` records against the sender's rate.
    pub fn admit(&self, sender: Option<IpAddr>, count: usize) -> Result<(), ApiError> {
        let earlier_batches = self.batch_count.fetch_add(1, Ordering::Relaxed);
        if earlier_batches.is_multiple_of(BATCHES_PER_CLEANUP) {
            self.limiter.retain_recent();
        }
        // A batch larger than the burst takes the whole burst, or it could never pass.
        let cost = NonZeroU32::new(count as u32)
            .unwrap_or(NonZeroU32::MIN)
            .min(self.burst);
        if let Ok(Ok(())) = self.limiter.check_key_n(&sender, cost) {
            return Ok(());
        }
        let Self { setting, rate, .. } = self;
        let cause = format!(
            "this address is over limits.{setting}, {rate} records a second, of which {BURST_SECONDS} seconds' worth may come at once"
        );
        Err(ApiError::new(StatusCode::TOO_MANY_REQUESTS, cause))
    }
}
