//! HTTP/1.1 to one server, with or without TLS.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Body;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::crypto::aws_lc_rs;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

use crate::base_url::BaseUrl;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// How long an idle connection is reused. Node and llama.cpp close one after 5 s, and a request that crosses that close is lost.
pub const POOL_IDLE_TIMEOUT: Duration = Duration::from_secs(4);

/// The most headers in a request or a response. A chain of proxies, or many cookies, can exceed hyper's default of 100.
pub(crate) const MAX_HEADERS: usize = 1_000;

/// A pool of connections.
pub type Client<B> = legacy::Client<HttpsConnector<HttpConnector>, B>;

/// For HTTPS, the configuration trusts the system's certificates, or those that `SSL_CERT_FILE` names.
pub fn tls_config(url: &BaseUrl) -> io::Result<ClientConfig> {
    let builder = ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    let builder = builder
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?;
    // Plain HTTP must work on a machine that has no certificates.
    let builder = if url.is_https() {
        builder.with_platform_verifier().map_err(io::Error::other)?
    } else {
        builder.with_root_certificates(RootCertStore::empty())
    };
    Ok(builder.with_no_client_auth())
}

/// Makes a client that reuses its connections to the server of `url`.
pub fn client<B: Body<Data: Send> + Send>(url: &BaseUrl) -> io::Result<Client<B>> {
    build_client(url, usize::MAX)
}

/// Makes a client that opens a new connection for each request, which no server can have closed as idle.
pub fn client_without_pool<B: Body<Data: Send> + Send>(url: &BaseUrl) -> io::Result<Client<B>> {
    build_client(url, 0)
}

fn build_client<B: Body<Data: Send> + Send>(
    url: &BaseUrl,
    max_idle_connections: usize,
) -> io::Result<Client<B>> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let tls = HttpsConnectorBuilder::new().with_tls_config(tls_config(url)?);
    let mut builder = legacy::Client::builder(TokioExecutor::new());
    builder
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(POOL_IDLE_TIMEOUT)
        .pool_max_idle_per_host(max_idle_connections)
        .http1_max_headers(MAX_HEADERS)
        .http1_preserve_header_case(true);
    Ok(builder.build(tls.https_or_http().enable_http1().wrap_connector(tcp)))
}
