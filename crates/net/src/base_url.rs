//! The address of a server.

use std::fmt;
use std::str::FromStr;

use http::Uri;
use http::uri::{Authority, Scheme};

/// The error for a text that is not a [`BaseUrl`]. The text is not quoted, since it may hold a password.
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
    /// Appends `path`, which starts with `/`, and may have a query.
    pub fn join(&self, path: &str) -> Result<Uri, http::Error> {
        let builder = Uri::builder()
            .scheme(self.scheme.clone())
            .authority(self.authority.clone());
        builder
            .path_and_query(format!("{}{path}", self.path))
            .build()
    }

    /// Finds the base of a model's API. This URL may be that base, a bare origin, or the URL of one of the API's `routes`.
    #[must_use]
    pub fn api_base(mut self, routes: &[&str]) -> Self {
        if let Some(base) = routes
            .iter()
            .find_map(|route| self.path.strip_suffix(route))
        {
            self.path = base.into();
        } else if self.path.is_empty() {
            self.path = "/v1".into();
        }
        self
    }

    /// The scheme, the host and any port, such as `https://app.example.com`.
    pub fn origin(&self) -> String {
        format!("{}://{}", self.scheme, self.authority)
    }

    /// The host and any port.
    pub fn authority(&self) -> &Authority {
        &self.authority
    }

    /// The path that all requests start with.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether the server is reached over TLS.
    pub fn is_https(&self) -> bool {
        self.scheme == Scheme::HTTPS
    }
}

impl FromStr for BaseUrl {
    type Err = InvalidUrl;

    fn from_str(text: &str) -> Result<Self, InvalidUrl> {
        let uri: Uri = text.parse().map_err(|_| InvalidUrl)?;
        let scheme = uri.scheme().ok_or(InvalidUrl)?;
        let authority = uri.authority().ok_or(InvalidUrl)?;
        let is_http = matches!(scheme.as_str(), "http" | "https");
        let has_credentials = authority.as_str().contains('@');
        if !is_http || has_credentials || uri.query().is_some() {
            return Err(InvalidUrl);
        }
        Ok(Self {
            scheme: scheme.clone(),
            authority: authority.clone(),
            path: uri.path().trim_end_matches('/').into(),
        })
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", self.scheme, self.authority, self.path)
    }
}
