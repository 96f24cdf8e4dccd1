//! Sends what was planned.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::call::{Call, Common, Row};
use crate::plan::{Batch, Plan};
use crate::refusals::Refusals;

/// What the senders of a run share.
struct Run<Take> {
    common: Rc<Common>,
    stop: CancellationToken,
    refusals: RefCell<Refusals>,
    take: RefCell<Take>,
}

impl Plan {
    /// Hands each row to `take` as its request ends, before that sender's next one starts. Once `stop`
    /// is cancelled or `take` fails, nothing more is sent, and what is under way becomes `aborted` rows.
    /// Requests like one that was refused are not sent, and have no rows.
    ///
    /// It needs Tokio's local runtime. A `LocalSet` works too, at the cost of system calls for each read.
    pub async fn run(
        self,
        stop: &CancellationToken,
        take: impl FnMut(Row) -> io::Result<()> + 'static,
    ) -> io::Result<()> {
        let run = Rc::new(Run {
            common: self.common,
            stop: stop.child_token(),
            refusals: RefCell::default(),
            take: RefCell::new(take),
        });
        for batch in self.batches {
            run.send_batch(batch).await?;
        }
        Ok(())
    }
}

impl<Take: FnMut(Row) -> io::Result<()> + 'static> Run<Take> {
    async fn send_batch(self: &Rc<Self>, batch: Batch) -> io::Result<()> {
        let width = batch.width.min(batch.calls.len());
        // Otherwise the first answers would be read late, behind the others' handshakes.
        if let Some(call) = batch
            .calls
            .first()
            .filter(|call| width > 1 && self.may_send(call))
        {
            let filling = call.target.endpoint.pool.fill(width);
            let filling = tokio::time::timeout(self.common.timeout, filling);
            self.stop.run_until_cancelled(filling).await;
        }
        let calls = Rc::new(RefCell::new(batch.calls.into_iter()));
        let mut senders = JoinSet::new();
        for _ in 0..width {
            let run = self.clone();
            let calls = calls.clone();
            senders.spawn_local(async move {
                let next = || calls.borrow_mut().find(|call| run.may_send(call));
                while let Some(call) = next() {
                    run.send(&call).await.inspect_err(|_| run.stop.cancel())?;
                }
                Ok(())
            });
        }
        senders.join_all().await.into_iter().collect()
    }

    fn may_send(&self, call: &Call) -> bool {
        !self.stop.is_cancelled() && !self.refusals.borrow().rule_out(call)
    }

    async fn send(&self, call: &Call) -> io::Result<()> {
        let mut row = call.send(&self.common, &self.stop).await;
        if let Some(skipped) = self.refusals.borrow_mut().note(call, &row.record) {
            row.notice = Some(skipped.notice);
            row.ends_its_model = skipped.is_whole_model;
        }
        self.take.borrow_mut()(row)
    }
}
