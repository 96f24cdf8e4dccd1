//! The bytes that have been received and are not yet stored. They pile up when the disk cannot keep
//! up, or when senders stop halfway. Uploads that drag on get only a part of the room, and those of
//! one address a smaller part, so that some is always left for a beacon that arrives at once.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Refusal;

/// What a request costs beside its body.
pub const OVERHEAD_BYTES: usize = 4096;

pub struct Backlog {
    bytes: AtomicUsize,
    most: usize,
    unfinished: Mutex<Unfinished>,
    most_unfinished: usize,
    most_unfinished_of_one: usize,
}

/// The bytes of the uploads that drag on.
#[derive(Default)]
struct Unfinished {
    all: usize,
    by_sender: HashMap<Option<IpAddr>, usize>,
}

/// One request's part of a [`Backlog`], given back on drop.
pub struct Room {
    backlog: Arc<Backlog>,
    sender: Option<IpAddr>,
    bytes: usize,
    /// How many of them are counted as unfinished.
    unfinished_bytes: usize,
}

impl Backlog {
    /// `body_bytes` is the limit of one body.
    pub fn new(most: usize, body_bytes: usize) -> Arc<Self> {
        let two_bodies = body_bytes.saturating_add(OVERHEAD_BYTES).saturating_mul(2);
        Arc::new(Self {
            bytes: AtomicUsize::new(0),
            most: most.saturating_add(OVERHEAD_BYTES),
            unfinished: Mutex::default(),
            most_unfinished: (most / 2).max(two_bodies),
            most_unfinished_of_one: (most / 8).max(two_bodies),
        })
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub fn enter(self: &Arc<Self>, sender: Option<IpAddr>) -> Result<Room, Refusal> {
        let mut room = Room {
            backlog: self.clone(),
            sender,
            bytes: 0,
            unfinished_bytes: 0,
        };
        room.grow(OVERHEAD_BYTES).map(|()| room)
    }

    fn unfinished(&self) -> MutexGuard<'_, Unfinished> {
        self.unfinished
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Room {
    pub fn grow(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.bytes += bytes;
        if self.backlog.bytes.fetch_add(bytes, Relaxed) + bytes > self.backlog.most {
            let most = self.backlog.most - OVERHEAD_BYTES;
            return Err(Refusal::overloaded(format!(
                "what waits to be stored is over limits.backlog_bytes, {most} bytes"
            )));
        }
        Ok(())
    }

    pub fn shrink_to(&mut self, bytes: usize) {
        let freed = self.bytes.saturating_sub(bytes);
        self.backlog.bytes.fetch_sub(freed, Relaxed);
        self.bytes -= freed;
    }

    /// Counts all that it holds as an upload that drags on.
    pub fn count_as_unfinished(&mut self) -> Result<(), Refusal> {
        let more = self.bytes - self.unfinished_bytes;
        self.unfinished_bytes = self.bytes;
        let backlog = &self.backlog;
        let mut unfinished = backlog.unfinished();
        unfinished.all += more;
        let own = unfinished.by_sender.entry(self.sender).or_default();
        *own += more;
        let (whose, most) = if *own > backlog.most_unfinished_of_one {
            ("this address", backlog.most_unfinished_of_one)
        } else if unfinished.all > backlog.most_unfinished {
            ("all senders", backlog.most_unfinished)
        } else {
            return Ok(());
        };
        Err(Refusal::overloaded(format!(
            "the unfinished uploads of {whose} are over their part of limits.backlog_bytes, {most} bytes"
        )))
    }

    /// The body has arrived, or never will.
    pub fn finish_upload(&mut self) {
        let bytes = std::mem::take(&mut self.unfinished_bytes);
        if bytes == 0 {
            return;
        }
        let mut unfinished = self.backlog.unfinished();
        unfinished.all -= bytes;
        let own = unfinished.by_sender.entry(self.sender).or_default();
        *own -= bytes;
        if *own == 0 {
            unfinished.by_sender.remove(&self.sender);
        }
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.finish_upload();
        self.shrink_to(0);
    }
}
