//! The proxy that `HTTPS_PROXY` names.

use std::env;

use firstink_net::BaseUrl;
use http::{HeaderValue, Request, header};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;

use crate::connection::{Connection, Stream};
use crate::error::ProbeError;
use crate::failure::Failure;

/// The value is not quoted, since it may hold a password.
const INVALID_PROXY: &str =
    "HTTPS_PROXY must be an http or https URL, such as http://127.0.0.1:3128";

pub struct Proxy {
    pub url: BaseUrl,
    authorization: Option<HeaderValue>,
}

impl Proxy {
    /// Returns `None` for plain HTTP, and for a host in `NO_PROXY`.
    pub fn for_server(server: &BaseUrl) -> Result<Option<Self>, ProbeError> {
        if !server.is_https() {
            return Ok(None);
        }
        let Some(address) = variable("HTTPS_PROXY") else {
            return Ok(None);
        };
        let server = server.join("/").map_err(|error| error.to_string())?;
        let matcher =
            |exceptions: String| Matcher::builder().https(&address).no(exceptions).build();
        // The matcher ignores an address that it cannot read, and requests would then bypass the proxy.
        matcher(String::new())
            .intercept(&server)
            .ok_or(INVALID_PROXY)?;
        let exceptions = variable("NO_PROXY").unwrap_or_default();
        let Some(proxy) = matcher(exceptions).intercept(&server) else {
            return Ok(None);
        };
        Ok(Some(Self {
            url: proxy.uri().to_string().parse().map_err(|_| INVALID_PROXY)?,
            authorization: proxy.basic_auth().cloned(),
        }))
    }

    /// Asks the proxy at the other end of `stream` for a tunnel to `server`, which is `HOST:PORT`.
    pub async fn tunnel(
        &self,
        stream: Box<dyn Stream>,
        server: &str,
    ) -> Result<Box<dyn Stream>, Failure> {
        let mut request = Request::connect(server).header(header::HOST, server);
        if let Some(authorization) = &self.authorization {
            request = request.header(header::PROXY_AUTHORIZATION, authorization);
        }
        let request = request.body(String::new()).map_err(Failure::of("proxy"))?;
        let mut connection = Connection::http1(stream).await?;
        let response = connection.send(request).await?;
        if !response.status().is_success() {
            return Err(Failure {
                kind: "proxy",
                cause: format!("it refused the tunnel with HTTP {}", response.status()),
            });
        }
        Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await?)))
    }
}

/// Reads an environment variable. As in curl and Python, its name in lower case takes precedence.
fn variable(name: &str) -> Option<String> {
    let is_set = |value: &String| !value.trim().is_empty();
    let read = |name: &str| env::var(name).ok().filter(is_set);
    read(&name.to_lowercase()).or_else(|| read(name))
}
