//! Sends what was planned.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::call::{Common, Row};
use crate::plan::{Batch, Plan};

impl Plan {
    /// Hands each row to `take` as its request ends, before that sender's next one starts. Once `stop`
    /// is cancelled or `take` fails, nothing more is sent, and what is under way becomes `aborted` rows.
    ///
    /// It needs Tokio's local runtime. A `LocalSet` works too, at the cost of system calls for each read.
    pub async fn run(
        self,
        stop: &CancellationToken,
        take: impl FnMut(Row) -> io::Result<()> + 'static,
    ) -> io::Result<()> {
        let (take, stop) = (Rc::new(RefCell::new(take)), stop.child_token());
        for batch in self.batches {
            send(batch, &self.common, &stop, &take).await?;
        }
        Ok(())
    }
}

async fn send(
    batch: Batch,
    common: &Rc<Common>,
    stop: &CancellationToken,
    take: &Rc<RefCell<impl FnMut(Row) -> io::Result<()> + 'static>>,
) -> io::Result<()> {
    let width = batch.width.min(batch.calls.len());
    // Otherwise the first answers would be read late, behind the others' handshakes.
    if let Some(call) = batch.calls.first().filter(|_| width > 1) {
        stop.run_until_cancelled(tokio::time::timeout(
            common.timeout,
            call.target.endpoint.pool.fill(width),
        ))
        .await;
    }
    let (calls, mut senders) = (
        Rc::new(RefCell::new(batch.calls.into_iter())),
        JoinSet::new(),
    );
    for _ in 0..width {
        let (calls, common, stop, take) =
            (calls.clone(), common.clone(), stop.clone(), take.clone());
        senders.spawn_local(async move {
            let next = || calls.borrow_mut().next().filter(|_| !stop.is_cancelled());
            while let Some(call) = next() {
                let row = call.send(&common, &stop).await;
                take.borrow_mut()(row).inspect_err(|_| stop.cancel())?;
            }
            Ok(())
        });
    }
    senders.join_all().await.into_iter().collect()
}
