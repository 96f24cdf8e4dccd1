//! HTTP/1.1 to one server, with or without TLS.

use std::error::Error;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use http::Uri;
use http::uri::{Authority, Scheme};
use hyper::body::Body;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::crypto::aws_lc_rs;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

const CONNECT_WITHIN: Duration = Duration::from_secs(10);

/// Node and llama.cpp close an idle connection after 5 s. A request that crosses that close is lost.
pub const KEEP_IDLE: Duration = Duration::from_secs(4);

/// Of a request or a response. hyper's own limit is 100, which a chain of proxies or many cookies can pass.
pub(crate) const MAX_HEADERS: usize = 1_000;

/// A pool of connections.
pub type Client<B> = legacy::Client<HttpsConnector<HttpConnector>, B>;

/// Why a text is no [`BaseUrl`]. The text is not quoted, since it may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("give an http or https URL without a query or a password, such as http://127.0.0.1:8080")]
pub struct InvalidUrl;

/// A server, and a path that all requests to it start with.
#[derive(Clone, Debug)]
pub struct BaseUrl {
    scheme: Scheme,
    authority: Authority,
    path: String,
}

impl BaseUrl {
    /// `path` starts with `/`, and may have a query.
    pub fn join(&self, path: &str) -> Result<Uri, http::Error> {
        let builder = Uri::builder()
            .scheme(self.scheme.clone())
            .authority(self.authority.clone());
        builder
            .path_and_query(format!("{}{path}", self.path))
            .build()
    }

    /// The base of a model's API, from itself, from a bare origin, or from the URL of one of its `routes`.
    #[must_use]
    pub fn of_api(mut self, routes: &[&str]) -> Self {
        let base = routes
            .iter()
            .find_map(|route| self.path.strip_suffix(route));
        self.path = base
            .unwrap_or(if self.path.is_empty() {
                "/v1"
            } else {
                &self.path
            })
            .into();
        self
    }

    /// Such as `https://app.example.com`.
    pub fn origin(&self) -> String {
        format!("{}://{}", self.scheme, self.authority)
    }

    /// The host and any port.
    pub fn authority(&self) -> &Authority {
        &self.authority
    }

    /// What all paths start with.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether it is reached over TLS.
    pub fn is_https(&self) -> bool {
        self.scheme == Scheme::HTTPS
    }
}

impl FromStr for BaseUrl {
    type Err = InvalidUrl;

    fn from_str(text: &str) -> Result<Self, InvalidUrl> {
        let uri: Uri = text.parse().map_err(|_| InvalidUrl)?;
        let scheme = uri
            .scheme()
            .filter(|scheme| matches!(scheme.as_str(), "http" | "https"));
        let authority = uri
            .authority()
            .filter(|authority| !authority.as_str().contains('@') && uri.query().is_none());
        let (scheme, authority) = scheme.cloned().zip(authority.cloned()).ok_or(InvalidUrl)?;
        Ok(Self {
            scheme,
            authority,
            path: uri.path().trim_end_matches('/').into(),
        })
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", self.scheme, self.authority, self.path)
    }
}

/// For HTTPS it trusts the system's certificates, or those that `SSL_CERT_FILE` names.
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

/// A pool for the server of `url`.
pub fn client<B: Body<Data: Send> + Send>(url: &BaseUrl) -> io::Result<Client<B>> {
    client_keeping(url, usize::MAX)
}

/// The same with a new connection for each request, which no server can have closed as idle.
pub fn client_without_pool<B: Body<Data: Send> + Send>(url: &BaseUrl) -> io::Result<Client<B>> {
    client_keeping(url, 0)
}

fn client_keeping<B: Body<Data: Send> + Send>(
    url: &BaseUrl,
    idle_connections: usize,
) -> io::Result<Client<B>> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_WITHIN));
    let tls = HttpsConnectorBuilder::new().with_tls_config(tls_config(url)?);
    let mut builder = legacy::Client::builder(TokioExecutor::new());
    builder
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(KEEP_IDLE)
        .pool_max_idle_per_host(idle_connections)
        .http1_max_headers(MAX_HEADERS)
        .http1_preserve_header_case(true);
    Ok(builder.build(tls.https_or_http().enable_http1().wrap_connector(tcp)))
}

/// An error with all its causes.
pub fn causes(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |error| (*error).source())
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}
