//! One open connection, over which one request goes at a time.

use std::time::Duration;

use http::uri::Scheme;
use http::{HeaderValue, Request, Response, Uri, header};
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::failure::Failure;

const MAX_HEADERS: usize = 200;

/// A socket, with or without TLS and a proxy's tunnel.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Stream for T {}

pub struct Connection {
    sender: Sender,
    /// This task moves the bytes, and ends when the connection closes. Dropping it closes the connection.
    task: AbortOnDropHandle<hyper::Result<()>>,
}

enum Sender {
    Http1(http1::SendRequest<String>),
    Http2(http2::SendRequest<String>),
}

impl Connection {
    pub async fn http1(stream: Box<dyn Stream>) -> Result<Self, Failure> {
        let (sender, connection) = http1::Builder::new()
            .max_headers(MAX_HEADERS)
            .handshake(TokioIo::new(stream))
            .await?;
        Ok(Self {
            sender: Sender::Http1(sender),
            task: AbortOnDropHandle::new(tokio::spawn(connection.with_upgrades())),
        })
    }

    pub async fn http2(stream: Box<dyn Stream>) -> Result<Self, Failure> {
        let (sender, connection) =
            http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await?;
        Ok(Self {
            sender: Sender::Http2(sender),
            task: AbortOnDropHandle::new(tokio::spawn(connection)),
        })
    }

    /// The protocol's name in ALPN.
    pub fn protocol(&self) -> &'static str {
        match self.sender {
            Sender::Http1(_) => "http/1.1",
            Sender::Http2(_) => "h2",
        }
    }

    /// The request must have a path for its URI, and a `Host` header.
    pub async fn send(&mut self, request: Request<String>) -> Result<Response<Incoming>, Failure> {
        Ok(match &mut self.sender {
            Sender::Http1(sender) => sender.send_request(request).await?,
            Sender::Http2(sender) => {
                let request = with_host_in_uri(request).map_err(Failure::of("network"))?;
                sender.send_request(request).await?
            }
        })
    }

    /// Gives the server `wait` in which to close the connection. Returns true if it can then take a request.
    pub async fn is_ready_after(&mut self, wait: Duration) -> bool {
        if wait.is_zero() {
            // Yielding lets the runtime notice a close that has just arrived.
            tokio::task::yield_now().await;
        } else if timeout(wait, &mut self.task).await.is_ok() {
            return false;
        }
        match &mut self.sender {
            Sender::Http1(sender) => sender.ready().await.is_ok(),
            Sender::Http2(sender) => sender.ready().await.is_ok(),
        }
    }
}

/// Moves the `Host` header into the URI, because HTTP/2 has no such header.
fn with_host_in_uri(mut request: Request<String>) -> Result<Request<String>, http::Error> {
    let host = request.headers_mut().remove(header::HOST);
    let host = host.as_ref().map(HeaderValue::as_bytes).unwrap_or_default();
    let uri = Uri::builder().scheme(Scheme::HTTPS).authority(host);
    *request.uri_mut() = uri.path_and_query(request.uri().to_string()).build()?;
    Ok(request)
}
