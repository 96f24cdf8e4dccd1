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
use tokio_util::task::TaskTracker;

use crate::client::MAX_HEADERS;

/// For a request's head, and so for an idle connection. nginx keeps one to an upstream for 60 s.
const HEAD_WITHIN: Duration = Duration::from_secs(75);

/// A client that takes no bytes for this long, or has vanished, is dropped.
const STUCK_AFTER: Duration = Duration::from_secs(120);

/// What a server speaks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocols {
    /// Only HTTP/1.1.
    Http1,
    /// Also HTTP/2 without TLS, for a client that starts with it, as gRPC does.
    Http1And2,
}

/// The address that a request came from, in its extensions.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

/// Counts what is under way, on any number of threads, and ends it.
#[derive(Clone, Default)]
pub struct Lifetime {
    stopping: CancellationToken,
    cut_off: CancellationToken,
    tasks: TaskTracker,
}

impl Lifetime {
    /// Runs work that [`Self::drain`] waits for.
    pub fn spawn(&self, work: impl Future<Output: Send> + Send + 'static) {
        self.tasks
            .spawn(self.cut_off.clone().run_until_cancelled_owned(work));
    }

    /// Takes no more connections, gives the open ones `grace` to finish, and returns how many were cut.
    pub async fn drain(&self, grace: Duration) -> usize {
        self.stopping.cancel();
        self.tasks.close();
        let left = timeout(grace, self.tasks.wait())
            .await
            .map_or(self.tasks.len(), |()| 0);
        self.cut_off.cancel();
        self.tasks.wait().await;
        left
    }

    /// Whether it takes no more connections.
    pub fn is_stopping(&self) -> bool {
        self.stopping.is_cancelled()
    }

    /// Whether what is being dropped now is dropped because its time is up.
    pub fn is_cut_off(&self) -> bool {
        self.cut_off.is_cancelled()
    }
}

/// Answers each request with `handle`, until `lifetime` has been drained.
pub async fn serve<F, B>(
    listener: TcpListener,
    lifetime: Lifetime,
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
        .header_read_timeout(HEAD_WITHIN)
        .preserve_header_case(true);
    // Room for more headers costs an allocation for each request, and only a proxy needs it.
    if protocols == Protocols::Http1 {
        http.max_headers(MAX_HEADERS);
    }
    while let Some(accepted) = lifetime
        .stopping
        .run_until_cancelled(listener.accept())
        .await
    {
        let (stream, address) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                // Most likely there are no file descriptors left, which passes.
                tracing::error!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(200)).await;
                continue;
            }
        };
        // The connection works without these.
        let _ = tune(&stream);
        let (handle, stopping) = (handle.clone(), lifetime.stopping.clone());
        let service = service_fn(move |mut request: Request<Incoming>| {
            request
                .extensions_mut()
                .insert(Peer(address.ip().to_canonical()));
            let response = handle(request);
            async { Ok::<_, Infallible>(response.await) }
        });
        let http1 = http.clone();
        lifetime.spawn(async move {
            let is_http2 = match protocols {
                Protocols::Http1 => Some(Some(false)),
                Protocols::Http1And2 => stopping.run_until_cancelled(starts_http2(&stream)).await,
            };
            let stream = TokioIo::new(stream);
            match is_http2.flatten() {
                Some(true) => {
                    let connection =
                        http2::Builder::new(TokioExecutor::new()).serve_connection(stream, service);
                    finish(connection, &stopping, |it| it.graceful_shutdown()).await;
                }
                Some(false) => {
                    let connection = http1.serve_connection(stream, service).with_upgrades();
                    finish(connection, &stopping, |it| it.graceful_shutdown()).await;
                }
                None => {}
            }
        });
    }
    drop(listener);
    lifetime.tasks.wait().await;
    Ok(())
}

/// `None` if the client sends nothing. No method of HTTP/1.1 starts as the preface of HTTP/2 does.
async fn starts_http2(stream: &TcpStream) -> Option<bool> {
    let mut start = [0; 3];
    timeout(HEAD_WITHIN, stream.peek(&mut start))
        .await
        .ok()?
        .ok()?;
    Some(&start == b"PRI")
}

/// Serves a connection to its end. Once it is time to stop, `shut_down` lets it take no new request.
async fn finish<C: Future>(
    connection: C,
    stopping: &CancellationToken,
    shut_down: impl FnOnce(Pin<&mut C>),
) {
    let mut connection = pin!(connection);
    if stopping
        .run_until_cancelled(connection.as_mut())
        .await
        .is_none()
    {
        shut_down(connection.as_mut());
        // An error here is a client that went away.
        connection.await;
    }
}

fn tune(stream: &TcpStream) -> io::Result<()> {
    // Nagle's algorithm would hold tokens back and merge them.
    stream.set_nodelay(true)?;
    let socket = SockRef::from(stream);
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(STUCK_AFTER))?;
    socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(STUCK_AFTER / 2))
}
