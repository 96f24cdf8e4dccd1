//! Ends work early, at next to no cost for each of its steps.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

/// Wakes the task, and notes that it has.
struct Bell {
    has_rung: AtomicBool,
    task: Waker,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.has_rung.store(true, Ordering::Release);
        self.task.wake_by_ref();
    }
}

/// Whichever ends first. Unlike `select!`, it does not poll a timer and a signal again for every chunk
/// that `work` reads. It must stay in one task.
pub async fn race<T>(work: impl Future<Output = T>, limit: impl Future<Output = T>) -> T {
    let task = poll_fn(|context| Poll::Ready(context.waker().clone())).await;
    let bell = Arc::new(Bell {
        has_rung: AtomicBool::new(true),
        task,
    });
    let (mut work, mut limit, waker) = (pin!(work), pin!(limit), Waker::from(bell.clone()));
    poll_fn(|context| {
        if bell.has_rung.swap(false, Ordering::Acquire)
            && let end @ Poll::Ready(_) = limit.as_mut().poll(&mut Context::from_waker(&waker))
        {
            return end;
        }
        work.as_mut().poll(context)
    })
    .await
}
