//! The bytes that have been received and are not yet stored. They pile up when the disk cannot keep
//! up, or when senders stop halfway. Slow uploads get only a part of the room, and those of
//! one address a smaller part, so that some is always left for a beacon that arrives at once.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::ApiError;

/// What a request costs beside its body.
pub const OVERHEAD_BYTES: usize = 4096;

pub struct Backlog {
    bytes: AtomicUsize,
    max_bytes: usize,
    unfinished: Mutex<Unfinished>,
    max_unfinished_bytes: usize,
    max_unfinished_bytes_per_sender: usize,
}

/// The bytes of the slow uploads that are still arriving.
#[derive(Default)]
struct Unfinished {
    total: usize,
    by_sender: HashMap<Option<IpAddr>, usize>,
}

/// One request's part of a [`Backlog`], given back on drop.
pub struct Reservation {
    backlog: Arc<Backlog>,
    sender: Option<IpAddr>,
    bytes: usize,
    /// How many of `bytes` are counted as unfinished.
    unfinished_bytes: usize,
}

impl Backlog {
    /// `body_bytes` is the limit of one body.
    pub fn new(max_bytes: usize, body_bytes: usize) -> Arc<Self> {
        let two_bodies = body_bytes.saturating_add(OVERHEAD_BYTES).saturating_mul(2);
        Arc::new(Self {
            bytes: AtomicUsize::new(0),
            max_bytes: max_bytes.saturating_add(OVERHEAD_BYTES),
            unfinished: Mutex::default(),
            max_unfinished_bytes: (max_bytes / 2).max(two_bodies),
            max_unfinished_bytes_per_sender: (max_bytes / 8).max(two_bodies),
        })
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub fn reserve(self: &Arc<Self>, sender: Option<IpAddr>) -> Result<Reservation, ApiError> {
        let mut reservation = Reservation {
            backlog: self.clone(),
            sender,
            bytes: 0,
            unfinished_bytes: 0,
        };
        reservation.grow(OVERHEAD_BYTES)?;
        Ok(reservation)
    }

    fn unfinished(&self) -> MutexGuard<'_, Unfinished> {
        self.unfinished
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reservation {
    pub fn grow(&mut self, bytes: usize) -> Result<(), ApiError> {
        self.bytes += bytes;
        if self.backlog.bytes.fetch_add(bytes, Relaxed) + bytes > self.backlog.max_bytes {
            let max_bytes = self.backlog.max_bytes - OVERHEAD_BYTES;
            return Err(ApiError::overloaded(format!(
                "what waits to be stored is over limits.backlog_bytes, {max_bytes} bytes"
            )));
        }
        Ok(())
    }

    pub fn shrink_to(&mut self, bytes: usize) {
        let freed = self.bytes.saturating_sub(bytes);
        self.backlog.bytes.fetch_sub(freed, Relaxed);
        self.bytes -= freed;
    }

    /// Counts all of its bytes as those of a slow upload, and fails if such uploads are over their limit.
    pub fn count_as_unfinished(&mut self) -> Result<(), ApiError> {
        let more = self.bytes - self.unfinished_bytes;
        self.unfinished_bytes = self.bytes;
        let backlog = &self.backlog;
        let mut unfinished = backlog.unfinished();
        unfinished.total += more;
        let of_sender = unfinished.by_sender.entry(self.sender).or_default();
        *of_sender += more;
        let over_limit = |whose: &str, max_bytes: usize| {
            ApiError::overloaded(format!(
                "the unfinished uploads of {whose} are over their part of limits.backlog_bytes, {max_bytes} bytes"
            ))
        };
        if *of_sender > backlog.max_unfinished_bytes_per_sender {
            return Err(over_limit(
                "this address",
                backlog.max_unfinished_bytes_per_sender,
            ));
        }
        if unfinished.total > backlog.max_unfinished_bytes {
            return Err(over_limit("all senders", backlog.max_unfinished_bytes));
        }
        Ok(())
    }

    /// Stops counting the upload as unfinished, because its body has arrived or never will.
    pub fn finish_upload(&mut self) {
        let bytes = std::mem::take(&mut self.unfinished_bytes);
        if bytes == 0 {
            return;
        }
        let mut unfinished = self.backlog.unfinished();
        unfinished.total -= bytes;
        let of_sender = unfinished.by_sender.entry(self.sender).or_default();
        *of_sender -= bytes;
        if *of_sender == 0 {
            unfinished.by_sender.remove(&self.sender);
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.finish_upload();
        self.shrink_to(0);
    }
}
