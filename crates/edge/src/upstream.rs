//! Sends a request to the upstream, so that it is not lost with a connection that the upstream closes as idle.

use std::io;

use firstink_net::{BaseUrl, Client, client, client_without_pool};
use http::{Request, Response};
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use hyper_util::client::legacy::Error;

use crate::body::{Body, full_body};
use crate::expect;

#[derive(Clone)]
pub struct Upstream {
    pooled: Client<Body>,
    unpooled: Client<Body>,
    is_https: bool,
}

impl Upstream {
    pub fn new(url: &BaseUrl) -> io::Result<Self> {
        Ok(Self {
            pooled: client(url)?,
            unpooled: client_without_pool(url)?,
            is_https: url.is_https(),
        })
    }

    pub async fn send(&self, request: Request<Incoming>) -> Result<Response<Incoming>, Error> {
        if request.method().is_idempotent() && request.body().is_end_stream() {
            return self.send_with_retry(request.map(|_empty_body| ())).await;
        }
        // Nobody can tell whether a server had begun to act on a request before it closed the connection. So this request
        // is never retried, and gets a new connection, except with TLS, where a handshake would delay each first token.
        let client = if self.is_https {
            &self.pooled
        } else {
            &self.unpooled
        };
        let mut request = request.map(|body| body.map_err(Into::into).boxed_unsync());
        expect::hold_body(&mut request);
        client.request(request).await
    }

    async fn send_with_retry(&self, request: Request<()>) -> Result<Response<Incoming>, Error> {
        let copy = || request.clone().map(|()| full_body(""));
        match self.pooled.request(copy()).await {
            Err(error) if !error.is_connect() => self.unpooled.request(copy()).await,
            result => result,
        }
    }
}
