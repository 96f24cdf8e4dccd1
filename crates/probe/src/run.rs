//! Sends what was planned.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::vec;

use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::call::{Batch, Call};
use crate::context::RunContext;
use crate::plan::Plan;
use crate::refusals::Refusals;
use crate::send::{Row, send};

/// The calls of a batch that no worker has taken yet.
type Queue = RefCell<vec::IntoIter<Call>>;

/// What the workers of a run share.
struct Run<OnRow> {
    context: RunContext,
    stop: CancellationToken,
    refusals: RefCell<Refusals>,
    on_row: RefCell<OnRow>,
}

impl Plan {
    /// Hands each row to `on_row` as its request ends, before the request that follows it starts. Once `stop`
    /// is cancelled or `on_row` fails, nothing more is sent, and the open requests become `aborted` rows.
    /// Requests that are like a refused one are not sent, and have no rows.
    ///
    /// This needs Tokio's local runtime. A `LocalSet` works too, at the cost of system calls for each read.
    pub async fn run(
        self,
        stop: &CancellationToken,
        on_row: impl FnMut(Row) -> io::Result<()> + 'static,
    ) -> io::Result<()> {
        let run = Rc::new(Run {
            context: self.context,
            stop: stop.child_token(),
            refusals: RefCell::default(),
            on_row: RefCell::new(on_row),
        });
        for batch in self.batches {
            run.send_batch(batch).await?;
        }
        Ok(())
    }
}

impl<OnRow: FnMut(Row) -> io::Result<()> + 'static> Run<OnRow> {
    async fn send_batch(self: &Rc<Self>, batch: Batch) -> io::Result<()> {
        let concurrency = batch.concurrency.min(batch.calls.len());
        // All connections are opened first. Otherwise the first answers would be read late, behind
        // the handshakes of the other requests.
        if concurrency > 1
            && let Some(first) = batch.calls.first()
            && self.may_send(first)
        {
            let filling = first.target.endpoint.pool.fill(concurrency);
            let filling = timeout(self.context.timeout, filling);
            self.stop.run_until_cancelled(filling).await;
        }
        let queue = Rc::new(RefCell::new(batch.calls.into_iter()));
        let mut workers = JoinSet::new();
        for _ in 0..concurrency {
            workers.spawn_local(self.clone().work(queue.clone()));
        }
        workers.join_all().await.into_iter().collect()
    }

    /// Sends one call after another, until the queue is empty.
    async fn work(self: Rc<Self>, queue: Rc<Queue>) -> io::Result<()> {
        while let Some(call) = self.next_call(&queue) {
            if let Err(error) = self.send_call(&call).await {
                self.stop.cancel();
                return Err(error);
            }
        }
        Ok(())
    }

    fn next_call(&self, queue: &Queue) -> Option<Call> {
        queue.borrow_mut().find(|call| self.may_send(call))
    }

    fn may_send(&self, call: &Call) -> bool {
        !self.stop.is_cancelled() && !self.refusals.borrow().should_skip(call)
    }

    async fn send_call(&self, call: &Call) -> io::Result<()> {
        let mut row = send(call, &self.context, &self.stop).await;
        if let Some(skipped) = self.refusals.borrow_mut().observe(call, &row.record) {
            row.notice = Some(skipped.notice);
            row.is_model_refused = skipped.is_whole_model;
        }
        let mut on_row = self.on_row.borrow_mut();
        on_row(row)
    }
}
