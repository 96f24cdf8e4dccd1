//! HTTP/1.1 connections that are opened apart from any request, and never retry one.
//!
//! A pooling client would hide the time that connecting takes, may send a request twice, and hands
//! each read from one task to another before it can be stamped.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use bytes::Bytes;
use firstink_core::Span;
use firstink_net::{BaseUrl, KEEP_IDLE, causes, tls_config};
use futures_util::future::join_all;
use http::{Request, Response};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::client::Resumption;
use tokio_rustls::rustls::pki_types::ServerName;

/// llama.cpp closes a connection just after each stream, without notice, and a request that crossed that
/// close would be lost. So a server must first leave one open for this long, this many times.
const CLOSES_WITHIN: Duration = Duration::from_millis(250);
const TRIALS: u8 = 2;

/// Why a request has no whole answer.
pub struct Failure {
    /// The record's `error_type`.
    pub kind: &'static str,
    pub cause: String,
}

impl Failure {
    pub fn of<E: std::error::Error>(kind: &'static str) -> impl Fn(E) -> Self {
        move |error| Self { kind, cause: causes(&error) }
    }
}

pub struct Pool {
    host: String,
    port: u16,
    tls: Option<TlsConnector>,
    idle: RefCell<Vec<Idle>>,
    /// How often a connection has stayed open after a stream.
    stayed_open: Cell<u8>,
}

struct Idle {
    connection: Connection,
    since: Instant,
    has_streamed: bool,
}

pub struct Connection {
    sender: SendRequest<Full<Bytes>>,
    /// What reads and writes the socket, until that closes.
    driver: Option<Pin<Box<dyn Future<Output = hyper::Result<()>>>>>,
}

impl Pool {
    pub fn new(url: &BaseUrl) -> io::Result<Self> {
        let mut tls = tls_config(url)?;
        // Or only the first handshake would be a whole one.
        tls.resumption = Resumption::disabled();
        let tls = url.is_https().then(|| Arc::new(tls).into());
        let host = url.authority().host().trim_matches(['[', ']']).into();
        let port = url.authority().port_u16().unwrap_or(if url.is_https() { 443 } else { 80 });
        Ok(Self { host, port, tls, idle: RefCell::default(), stayed_open: Cell::new(0) })
    }

    /// An idle connection that is still open, or else a new one.
    pub async fn take(&self) -> Result<Connection, Failure> {
        while let Some(Idle { mut connection, since, has_streamed }) = self.pop() {
            let is_on_trial = has_streamed && self.stayed_open.get() < TRIALS;
            let patience = if is_on_trial { CLOSES_WITHIN.saturating_sub(since.elapsed()) } else { Duration::ZERO };
            if since.elapsed() < KEEP_IDLE && connection.is_ready_after(patience).await {
                self.stayed_open.update(|count| count.saturating_add(is_on_trial.into()));
                return Ok(connection);
            }
        }
        self.open(Instant::now(), &mut Vec::new()).await
    }

    /// Makes this many connections ready. One that fails is tried again by its request, and makes a row then.
    pub async fn fill(&self, count: usize) {
        let connections = join_all((0..count).map(|_| self.take())).await;
        connections.into_iter().flatten().for_each(|connection| self.give_back(connection, false));
    }

    pub fn give_back(&self, connection: Connection, has_streamed: bool) {
        self.idle.borrow_mut().push(Idle { connection, since: Instant::now(), has_streamed });
    }

    /// Adds each stage to `stages`, counted from `start`.
    pub async fn open(&self, start: Instant, stages: &mut Vec<Span>) -> Result<Connection, Failure> {
        let mut passed = |name: &str| {
            let (start_ms, end_ms) =
                (stages.last().map_or(0.0, |span| span.end_ms), start.elapsed().as_micros() as f64 / 1e3);
            stages.push(Span { name: name.into(), start_ms, end_ms, branch: None });
        };
        let addresses: Vec<SocketAddr> =
            lookup_host((&*self.host, self.port)).await.map_err(Failure::of("dns"))?.collect();
        passed("dns");
        let socket = TcpStream::connect(&addresses[..]).await.map_err(Failure::of("connect"))?;
        socket.set_nodelay(true).map_err(Failure::of("connect"))?;
        passed("connect");
        let Some(tls) = &self.tls else { return Connection::over(socket).await };
        let name = ServerName::try_from(self.host.clone()).map_err(Failure::of("tls"))?;
        let socket = tls.connect(name, socket).await.map_err(Failure::of("tls"))?;
        passed("tls");
        Connection::over(socket).await
    }

    fn pop(&self) -> Option<Idle> {
        self.idle.borrow_mut().pop()
    }
}

impl Connection {
    async fn over(socket: impl AsyncRead + AsyncWrite + Unpin + 'static) -> Result<Self, Failure> {
        let (sender, driver) = http1::handshake(TokioIo::new(socket)).await.map_err(Failure::of("connect"))?;
        Ok(Self { sender, driver: Some(Box::pin(driver)) })
    }

    /// The request is written before anything else gets to run.
    pub async fn send(&mut self, request: Request<Full<Bytes>>) -> hyper::Result<Response<Incoming>> {
        let response = self.sender.send_request(request);
        self.drive(response).await
    }

    /// Serves the socket until `work` is done.
    pub async fn drive<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        poll_fn(|context| {
            if let done @ Poll::Ready(_) = work.as_mut().poll(context) {
                return done;
            }
            self.driver.take_if(|driver| driver.as_mut().poll(context).is_ready());
            work.as_mut().poll(context)
        })
        .await
    }

    async fn is_ready_after(&mut self, patience: Duration) -> bool {
        if let Some(driver) = self.driver.as_mut().filter(|_| !patience.is_zero())
            && timeout(patience, driver).await.is_ok()
        {
            return false;
        }
        // This lets the runtime hear of a close that has just come.
        tokio::task::yield_now().await;
        poll_fn(|context| Poll::Ready(self.driver.take_if(|driver| driver.as_mut().poll(context).is_ready()))).await;
        self.driver.is_some() && self.sender.is_ready()
    }
}
