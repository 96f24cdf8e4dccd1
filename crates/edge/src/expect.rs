//! `Expect: 100-continue` lets a server refuse an upload before it is sent. hyper tells the client to go on
//! as soon as the body is read, so the edge does not read it until the upstream has asked for it.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http::{Request, StatusCode, header};
use http_body_util::BodyExt;
use hyper::body::{Frame, SizeHint};
use hyper::ext::on_informational;
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::body::{Body, BoxError, full_body};
use crate::headers::text;

/// Some servers ignore the header, so the body is sent after this time anyway. curl waits just as long.
const CONTINUE_TIMEOUT: Duration = Duration::from_secs(1);

struct HeldBody {
    body: Body,
    /// `None` once the body may be read.
    go_ahead: Option<Pin<Box<dyn Future<Output = ()> + Send>>>,
}

/// Holds the body back until the upstream asks for it. A request without `Expect` is left as it is.
pub fn hold_body(request: &mut Request<Body>) {
    if !text(request.headers(), header::EXPECT).eq_ignore_ascii_case("100-continue") {
        return;
    }
    let continued = Arc::new(Notify::new());
    let notifier = continued.clone();
    on_informational(request, move |response| {
        if response.status() == StatusCode::CONTINUE {
            notifier.notify_one();
        }
    });
    let go_ahead = async move {
        let _ = timeout(CONTINUE_TIMEOUT, continued.notified()).await;
    };
    let held = HeldBody {
        body: std::mem::replace(request.body_mut(), full_body("")),
        go_ahead: Some(Box::pin(go_ahead)),
    };
    *request.body_mut() = held.boxed_unsync();
}

impl hyper::body::Body for HeldBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if let Some(go_ahead) = &mut self.go_ahead {
            ready!(go_ahead.as_mut().poll(context));
            self.go_ahead = None;
        }
        Pin::new(&mut self.body).poll_frame(context)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
