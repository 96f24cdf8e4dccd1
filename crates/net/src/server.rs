//! Accepts connections, and lets them finish when it is time to stop.

use std::convert::Infallible;
use std::error::Error;
use std::io;
use std::net::{IpAddr, TcpListener};
use std::pin::{Pin, pin};
use std::time::Duration;

use http::{Request, Response};
use hyper::body::{Body, Incoming};
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use socket2::{SockRef, TcpKeepalive};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::client::MAX_HEADERS;
use crate::shutdown::Shutdown;

/// How long a request's headers may take, and so how long a connection may be idle. nginx keeps an idle
/// connection to an upstream for 60 s.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);

/// A client that takes no bytes for this long, or has vanished, is dropped.
const STALL_TIMEOUT: Duration = Duration::from_secs(120);

/// The protocols that a server speaks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocols {
    /// Only HTTP/1.1.
    Http1,
    /// Also HTTP/2 without TLS, for a client that starts with it, as gRPC does.
    Http1And2,
}

enum Protocol {
    Http1,
    Http2,
}

/// The address that a request came from. [`serve`] puts it into the request's extensions.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

/// Answers each request with `handle`, until `shutdown` has been drained.
pub async fn serve<F, B>(
    listener: TcpListener,
    shutdown: Shutdown,
    protocols: Protocols,
    handle: impl Fn(Request<Incoming>) -> F + Clone + Send + 'static,
) -> io::Result<()>
where
    F: Future<Output = Response<B>> + Send + 'static,
    B: Body<Data: Send, Error: Into<Box<dyn Error + Send + Sync>>> + Send + 'static,
{
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .preserve_header_case(true);
    // Room for more headers costs an allocation for each request, and only a proxy needs it.
    if protocols == Protocols::Http1 {
        http.max_headers(MAX_HEADERS);
    }
    while let Some(accepted) = shutdown
        .stopping
        .run_until_cancelled(listener.accept())
        .await
    {
        let (stream, address) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                // Most likely there are no file descriptors left, which is temporary.
                tracing::error!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(200)).await;
                continue;
            }
        };
        // The connection works even if its options cannot be set.
        let _ = set_socket_options(&stream);
        let handle = handle.clone();
        let stopping = shutdown.stopping.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            request
                .extensions_mut()
                .insert(Peer(address.ip().to_canonical()));
            // hyper keeps room for this future as long as the connection is open. A box is freed before the body streams.
            let response = Box::pin(handle(request));
            async { Ok::<_, Infallible>(response.await) }
        });
        let http1 = http.clone();
        shutdown.spawn(async move {
            let protocol = match protocols {
                Protocols::Http1 => Some(Protocol::Http1),
                Protocols::Http1And2 => stopping
                    .run_until_cancelled(detect_protocol(&stream))
                    .await
                    .flatten(),
            };
            let stream = TokioIo::new(stream);
            match protocol {
                Some(Protocol::Http2) => {
                    let connection =
                        http2::Builder::new(TokioExecutor::new()).serve_connection(stream, service);
                    serve_until_closed(connection, &stopping, http2::Connection::graceful_shutdown)
                        .await;
                }
                Some(Protocol::Http1) => {
                    let connection = http1.serve_connection(stream, service).with_upgrades();
                    serve_until_closed(
                        connection,
                        &stopping,
                        http1::UpgradeableConnection::graceful_shutdown,
                    )
                    .await;
                }
                // The client has sent nothing, or the server is stopping.
                None => {}
            }
        });
    }
    drop(listener);
    shutdown.tasks.wait().await;
    Ok(())
}

/// Returns `None` if the client sends nothing.
async fn detect_protocol(stream: &TcpStream) -> Option<Protocol> {
    let mut start = [0; 3];
    let Ok(Ok(_)) = timeout(HEADER_TIMEOUT, stream.peek(&mut start)).await else {
        return None;
    };
    // No method of HTTP/1.1 starts as the preface of HTTP/2 does.
    match &start {
        b"PRI" => Some(Protocol::Http2),
        _ => Some(Protocol::Http1),
    }
}

/// Serves a connection to its end. Once it is time to stop, `shut_down` makes the connection refuse new requests.
async fn serve_until_closed<C: Future>(
    connection: C,
    stopping: &CancellationToken,
    shut_down: impl FnOnce(Pin<&mut C>),
) {
    let mut connection = pin!(connection);
    let finished = stopping.run_until_cancelled(connection.as_mut()).await;
    if finished.is_none() {
        shut_down(connection.as_mut());
        // An error here is a client that went away.
        connection.await;
    }
}

fn set_socket_options(stream: &TcpStream) -> io::Result<()> {
    // Nagle's algorithm would hold tokens back and merge them.
    stream.set_nodelay(true)?;
    let socket = SockRef::from(stream);
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(STALL_TIMEOUT))?;
    socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(STALL_TIMEOUT / 2))
}
