//! The upstream's body on its way to the client. Dropping it closes the upstream's connection, which
//! is how a cancel is passed on.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use firstink_core::Ending;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use tokio::time::{Instant, Sleep, sleep};

use crate::body::BoxError;
use crate::watch::Watch;

/// hyper asks for the next chunk at once, unless its buffers are full because the client does not read.
/// After a longer pause than this, chunks have waited, and their times are no longer the upstream's.
const MAX_CLIENT_PAUSE: Duration = Duration::from_millis(100);

pub struct Relay {
    body: Incoming,
    watch: Option<Watch>,
    read_timeout: Duration,
    last_read: Instant,
    /// When the latest chunk was handed to hyper. `None` once hyper has asked for the next.
    handed_over_at: Option<Instant>,
    /// The timer is reset only when it fires, which is cheaper than a reset at each read.
    timer: Pin<Box<Sleep>>,
    /// An error that the next poll returns.
    failure: Option<BoxError>,
}

impl Relay {
    pub fn new(body: Incoming, watch: Option<Watch>, read_timeout: Duration) -> Self {
        let mut relay = Self {
            body,
            watch,
            read_timeout,
            last_read: Instant::now(),
            handed_over_at: None,
            timer: Box::pin(sleep(read_timeout)),
            failure: None,
        };
        if relay.body.is_end_stream() {
            relay.end(Ending::Closed);
        }
        relay
    }

    fn end(&mut self, ending: Ending) {
        if let Some(watch) = self.watch.take() {
            watch.end(ending);
        }
    }

    fn check_client_keeps_up(&mut self) {
        let pause = self.handed_over_at.take().map(|at| at.elapsed());
        if pause > Some(MAX_CLIENT_PAUSE)
            && let Some(watch) = &mut self.watch
        {
            watch.stop_timing("slow_client");
        }
    }

    fn poll_timeout(&mut self, context: &mut Context) -> Poll<BoxError> {
        loop {
            ready!(self.timer.as_mut().poll(context));
            let deadline = self.last_read + self.read_timeout;
            if deadline <= Instant::now() {
                tracing::warn!(timeout = ?self.read_timeout, "the upstream fell silent, so its response was cut");
                return Poll::Ready("the upstream fell silent".into());
            }
            self.timer.as_mut().reset(deadline);
        }
    }
}

impl Body for Relay {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if let Some(failure) = self.failure.take() {
            return Poll::Ready(Some(Err(failure)));
        }
        self.check_client_keeps_up();
        let failure = match Pin::new(&mut self.body).poll_frame(context) {
            Poll::Ready(Some(Ok(frame))) => {
                let now = Instant::now();
                self.last_read = now;
                if let Some(bytes) = frame.data_ref()
                    && let Some(watch) = self.watch.take()
                {
                    self.watch = watch.read(now.into(), bytes);
                }
                if self.body.is_end_stream() {
                    self.end(Ending::Closed);
                }
                self.handed_over_at = Some(Instant::now());
                return Poll::Ready(Some(Ok(frame)));
            }
            Poll::Ready(None) => {
                self.end(Ending::Closed);
                return Poll::Ready(None);
            }
            Poll::Ready(Some(Err(error))) => error.into(),
            Poll::Pending => ready!(self.poll_timeout(context)),
        };
        // hyper drops what it has not written when a body fails, so the error waits for one poll, in which hyper can write.
        self.end(Ending::Failed);
        self.failure = Some(failure);
        context.waker().wake_by_ref();
        Poll::Pending
    }

    fn is_end_stream(&self) -> bool {
        self.failure.is_none() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
