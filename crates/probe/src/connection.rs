//! Connections that are opened apart from any request. A pooling client would hide the time that
//! connecting takes, and may send a request twice.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use firstink_core::Span;
use firstink_net::{BaseUrl, KEEP_IDLE, causes, tls_config};
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::io::{AsyncRead, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpStream, lookup_host};
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::client::Resumption;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_util::either::Either;

thread_local! {
    /// All connections read into this, which so stays in the CPU's cache.
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; 64 << 10]);
}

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
        move |error| Self {
            kind,
            cause: causes(&error),
        }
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

pub struct Connection(Either<TcpStream, Box<TlsStream<TcpStream>>>);

impl Pool {
    pub fn new(url: &BaseUrl) -> io::Result<Self> {
        let mut tls = tls_config(url)?;
        // Or only the first handshake would be a whole one.
        tls.resumption = Resumption::disabled();
        let tls = url.is_https().then(|| Arc::new(tls).into());
        let host = url.authority().host().trim_matches(['[', ']']).into();
        let port = url
            .authority()
            .port_u16()
            .unwrap_or(if url.is_https() { 443 } else { 80 });
        Ok(Self {
            host,
            port,
            tls,
            idle: RefCell::default(),
            stayed_open: Cell::new(0),
        })
    }

    /// An idle connection that is still open, or else a new one.
    pub async fn take(&self) -> Result<Connection, Failure> {
        while let Some(Idle {
            mut connection,
            since,
            has_streamed,
        }) = self.pop()
        {
            let is_on_trial = has_streamed && self.stayed_open.get() < TRIALS;
            let patience = if is_on_trial {
                CLOSES_WITHIN.saturating_sub(since.elapsed())
            } else {
                Duration::ZERO
            };
            if since.elapsed() < KEEP_IDLE && connection.is_ready_after(patience).await {
                self.stayed_open
                    .update(|count| count.saturating_add(is_on_trial.into()));
                return Ok(connection);
            }
        }
        self.open(Instant::now(), &mut Vec::new()).await
    }

    /// Makes this many connections ready. One that fails is tried again by its request, and makes a row then.
    pub async fn fill(&self, count: usize) {
        let connections = join_all((0..count).map(|_| self.take())).await;
        connections
            .into_iter()
            .flatten()
            .for_each(|connection| self.give_back(connection, false));
    }

    pub fn give_back(&self, connection: Connection, has_streamed: bool) {
        self.idle.borrow_mut().push(Idle {
            connection,
            since: Instant::now(),
            has_streamed,
        });
    }

    /// Adds each stage to `stages`, counted from `start`.
    pub async fn open(
        &self,
        start: Instant,
        stages: &mut Vec<Span>,
    ) -> Result<Connection, Failure> {
        let mut passed = |name: &str| {
            let (start_ms, end_ms) = (
                stages.last().map_or(0.0, |span| span.end_ms),
                start.elapsed().as_micros() as f64 / 1e3,
            );
            stages.push(Span {
                name: name.into(),
                start_ms,
                end_ms,
                branch: None,
            });
        };
        let addresses: Vec<SocketAddr> = lookup_host((&*self.host, self.port))
            .await
            .map_err(Failure::of("dns"))?
            .collect();
        passed("dns");
        let socket = TcpStream::connect(&addresses[..])
            .await
            .map_err(Failure::of("connect"))?;
        socket.set_nodelay(true).map_err(Failure::of("connect"))?;
        passed("connect");
        let Some(tls) = &self.tls else {
            return Ok(Connection(Either::Left(socket)));
        };
        let name = ServerName::try_from(self.host.clone()).map_err(Failure::of("tls"))?;
        let socket = tls
            .connect(name, socket)
            .await
            .map_err(Failure::of("tls"))?;
        passed("tls");
        Ok(Connection(Either::Right(Box::new(socket))))
    }

    fn pop(&self) -> Option<Idle> {
        self.idle.borrow_mut().pop()
    }
}

impl Connection {
    pub async fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes).await?;
        self.0.flush().await
    }

    /// Hands the next read to `take`. It is empty once the server has closed.
    pub async fn read<T>(&mut self, mut take: impl FnMut(&[u8]) -> T) -> io::Result<T> {
        let mut poll = |context: &mut Context, buffer: &mut Vec<u8>| {
            let mut buffer = ReadBuf::new(buffer);
            Poll::Ready(
                match ready!(Pin::new(&mut self.0).poll_read(context, &mut buffer)) {
                    // Many servers close without saying so in TLS. Whether the answer is whole shows in HTTP.
                    Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
                    _ => Ok(take(buffer.filled())),
                },
            )
        };
        poll_fn(|context| BUFFER.with_borrow_mut(|buffer| poll(context, buffer))).await
    }

    async fn is_ready_after(&mut self, patience: Duration) -> bool {
        if !patience.is_zero() {
            return timeout(patience, self.read(|_| ())).await.is_err();
        }
        // This lets the runtime hear of a close that has just come.
        tokio::task::yield_now().await;
        self.read(|_| ()).now_or_never().is_none()
    }
}
