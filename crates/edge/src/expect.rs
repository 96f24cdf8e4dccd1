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

use crate::headers::text;
use crate::{Body, Error, whole};

/// Some servers ignore the header. curl waits as long for them.
const PATIENCE: Duration = Duration::from_secs(1);

struct HeldBody {
    body: Body,
    /// `None` once the body may be read.
    go_ahead: Option<Pin<Box<dyn Future<Output = ()> + Send>>>,
}

/// Does nothing to a request without that header.
pub fn hold_body(request: &mut Request<Body>) {
    if !text(request.headers(), header::EXPECT).eq_ignore_ascii_case("100-continue") {
        return;
    }
    let asked = Arc::new(Notify::new());
    let asker = asked.clone();
    on_informational(request, move |response| {
        if response.status() == StatusCode::CONTINUE {
            asker.notify_one();
        }
    });
    let go_ahead = async move {
        let _ = timeout(PATIENCE, asked.notified()).await;
    };
    let held = HeldBody {
        body: std::mem::replace(request.body_mut(), whole("")),
        go_ahead: Some(Box::pin(go_ahead)),
    };
    *request.body_mut() = held.boxed_unsync();
}

impl hyper::body::Body for HeldBody {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Error>>> {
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
