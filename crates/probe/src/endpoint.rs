//! Where requests go, and with which key.

use firstink_net::BaseUrl;
use http::{HeaderMap, HeaderValue};

use crate::api::Api;
use crate::pool::Pool;

const USER_AGENT: &str = concat!("firstink/", env!("CARGO_PKG_VERSION"));

pub struct Endpoint {
    pub channel: String,
    /// The API that `--api` or the URL names. Without one, a replay uses its log's API, and all else uses chat.
    pub named_api: Option<Api>,
    pub base: BaseUrl,
    /// Azure needs `?api-version=`, which is the only query that a base URL may have.
    pub api_version: Option<String>,
    pub pool: Pool,
    pub key: Option<String>,
}

impl Endpoint {
    pub fn api(&self) -> Api {
        self.named_api.unwrap_or(Api::Chat)
    }

    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// `route` may have a query of its own.
    pub fn path_and_query(&self, route: &str) -> String {
        let target = format!("{}{route}", self.base.path());
        match &self.api_version {
            Some(version) if route.contains('?') => format!("{target}&api-version={version}"),
            Some(version) => format!("{target}?api-version={version}"),
            None => target,
        }
    }

    pub fn headers(&self, api: Api) -> HeaderMap {
        let mut headers = HeaderMap::new();
        let mut set = |name: &'static str, value: &str| {
            if let Ok(value) = HeaderValue::try_from(value) {
                headers.insert(name, value);
            }
        };
        set("host", self.base.authority().as_str());
        set("user-agent", USER_AGENT);
        set("content-type", "application/json");
        if api == Api::Anthropic {
            set("anthropic-version", "2023-06-01");
        }
        if let Some(key) = self.key() {
            // Azure takes its keys in a header of its own, but a token of Entra ID, which is a JWT, as a bearer token.
            let is_jwt = key.starts_with("eyJ");
            let is_azure_key = self.api_version.is_some() && !is_jwt;
            if api == Api::Anthropic {
                set("x-api-key", key);
            } else if is_azure_key {
                set("api-key", key);
            } else {
                set("authorization", &format!("Bearer {key}"));
            }
        }
        headers
    }
}
