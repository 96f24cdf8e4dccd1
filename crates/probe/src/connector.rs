//! Opens connections, and times each stage of that.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use firstink_core::Span;
use firstink_net::{BaseUrl, tls_config};
use tokio::net::{TcpStream, lookup_host};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::client::Resumption;
use tokio_rustls::rustls::pki_types::ServerName;

use crate::connection::{Connection, Stream};
use crate::error::ProbeError;
use crate::failure::Failure;
use crate::proxy::Proxy;

const HTTP2: &[u8] = b"h2";
const HTTP1: &[u8] = b"http/1.1";

pub struct Connector {
    server: Host,
    proxy: Option<(Proxy, Host)>,
}

struct Host {
    /// An IPv6 address keeps its brackets here.
    name: String,
    port: u16,
    tls: Option<TlsConnector>,
}

/// The stages of connecting that have finished.
pub struct Stages {
    start: Instant,
    pub spans: Vec<Span>,
}

impl Connector {
    pub fn new(url: &BaseUrl) -> Result<Self, ProbeError> {
        let server = Host::new(url, &[HTTP2, HTTP1])?;
        let proxy = match Proxy::for_server(url)? {
            Some(proxy) => {
                let host = Host::new(&proxy.url, &[HTTP1])?;
                Some((proxy, host))
            }
            None => None,
        };
        Ok(Self { server, proxy })
    }

    /// Like a browser's, the connection speaks HTTP/2 if the server offers that in the TLS handshake.
    pub async fn open(&self, stages: &mut Stages) -> Result<Connection, Failure> {
        let stream = match &self.proxy {
            None => self.server.connect(stages).await?,
            Some((proxy, host)) => {
                let tunnel = self.open_tunnel(proxy, host, stages).await;
                tunnel.map_err(|failure| Failure {
                    kind: "proxy",
                    ..failure
                })?
            }
        };
        let Some(tls) = &self.server.tls else {
            return Connection::http1(stream).await;
        };
        let stream = self.server.handshake(tls, stream).await?;
        stages.finish("tls");
        let (_, session) = stream.get_ref();
        match session.alpn_protocol() {
            Some(HTTP2) => Connection::http2(Box::new(stream)).await,
            _ => Connection::http1(Box::new(stream)).await,
        }
    }

    async fn open_tunnel(
        &self,
        proxy: &Proxy,
        host: &Host,
        stages: &mut Stages,
    ) -> Result<Box<dyn Stream>, Failure> {
        let mut stream = host.connect(stages).await?;
        if let Some(tls) = &host.tls {
            stream = Box::new(host.handshake(tls, stream).await?);
        }
        let server = format!("{}:{}", self.server.name, self.server.port);
        let tunnel = proxy.tunnel(stream, &server).await?;
        stages.finish("proxy");
        Ok(tunnel)
    }
}

impl Host {
    fn new(url: &BaseUrl, protocols: &[&[u8]]) -> Result<Self, ProbeError> {
        let mut tls = tls_config(url).map_err(|error| format!("cannot set up HTTPS: {error}"))?;
        // With resumption, only the first handshake would be a full one.
        tls.resumption = Resumption::disabled();
        tls.alpn_protocols = protocols.iter().map(|name| name.to_vec()).collect();
        let default_port = if url.is_https() { 443 } else { 80 };
        Ok(Self {
            name: url.authority().host().into(),
            port: url.authority().port_u16().unwrap_or(default_port),
            tls: url.is_https().then(|| Arc::new(tls).into()),
        })
    }

    fn bare_name(&self) -> &str {
        self.name.trim_matches(['[', ']'])
    }

    async fn connect(&self, stages: &mut Stages) -> Result<Box<dyn Stream>, Failure> {
        let addresses = lookup_host((self.bare_name(), self.port)).await;
        let addresses: Vec<SocketAddr> = addresses.map_err(Failure::of("dns"))?.collect();
        stages.finish("dns");
        let socket = TcpStream::connect(&addresses[..]).await;
        let socket = socket.map_err(Failure::of("connect"))?;
        socket.set_nodelay(true).map_err(Failure::of("connect"))?;
        stages.finish("connect");
        Ok(Box::new(socket))
    }

    async fn handshake(
        &self,
        tls: &TlsConnector,
        stream: Box<dyn Stream>,
    ) -> Result<TlsStream<Box<dyn Stream>>, Failure> {
        let name = ServerName::try_from(self.bare_name().to_owned()).map_err(Failure::of("tls"))?;
        tls.connect(name, stream).await.map_err(Failure::of("tls"))
    }
}

impl Stages {
    pub fn since(start: Instant) -> Self {
        Self {
            start,
            spans: Vec::new(),
        }
    }

    fn finish(&mut self, name: &str) {
        self.spans.push(Span {
            name: name.into(),
            start_ms: self.spans.last().map_or(0.0, |span| span.end_ms),
            end_ms: self.start.elapsed().as_micros() as f64 / 1e3,
            ..Span::default()
        });
    }
}
