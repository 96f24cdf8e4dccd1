//! A server's graceful shutdown.

use std::time::Duration;

use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// Tracks a server's tasks, on any number of threads, and ends them at shutdown.
#[derive(Clone, Default)]
pub struct Shutdown {
    pub(crate) stopping: CancellationToken,
    cut_off: CancellationToken,
    pub(crate) tasks: TaskTracker,
}

impl Shutdown {
    /// Runs work that [`Self::drain`] waits for.
    pub fn spawn(&self, work: impl Future<Output: Send> + Send + 'static) {
        // Each async wrapper keeps room for a copy of its future, so without the box a task is three times as large.
        let work = Box::pin(work);
        self.tasks
            .spawn(self.cut_off.clone().run_until_cancelled_owned(work));
    }

    /// Takes no more connections, gives the open ones `grace` to finish, and returns how many were cut.
    pub async fn drain(&self, grace: Duration) -> usize {
        self.stopping.cancel();
        self.tasks.close();
        let unfinished = match timeout(grace, self.tasks.wait()).await {
            Ok(()) => 0,
            Err(_) => self.tasks.len(),
        };
        self.cut_off.cancel();
        self.tasks.wait().await;
        unfinished
    }

    /// True once the server takes no more connections.
    pub fn is_stopping(&self) -> bool {
        self.stopping.is_cancelled()
    }

    /// True once the grace period is over. A task that is dropped from then on was cut off by the shutdown.
    pub fn is_cut_off(&self) -> bool {
        self.cut_off.is_cancelled()
    }
}
