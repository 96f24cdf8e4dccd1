//! Where requests go, and with which key.

use std::rc::Rc;
use std::time::Duration;

use clap::ValueEnum;
use firstink_analysis::parse_duration;
use firstink_net::BaseUrl;
use http::{HeaderMap, HeaderValue, header};

use crate::api::Api;
use crate::connector::Connector;
use crate::pool::Pool;
use crate::tweak::Tweaks;
use crate::{Invalid, named};

const DEFAULT_KEY: &str = "MODEL_ACCESS_KEY";

/// The flags that say how to reach the endpoints.
#[derive(clap::Args)]
#[command(next_help_heading = "Endpoint")]
pub struct Access {
    /// The API's base, such as https://api.openai.com/v1. Several are compared as channels
    #[arg(
        long,
        value_name = "[CHANNEL=]URL",
        required = true,
        env = "FIRSTINK_BASE_URL",
        hide_env_values = true
    )]
    #[arg(num_args = 1..)]
    base_url: Vec<String>,
    /// chat, responses or anthropic [default: the one that the URL ends in, or chat]
    #[arg(long, value_name = "[CHANNEL=]API")]
    api: Vec<String>,
    /// The environment variable that holds the key [default: MODEL_ACCESS_KEY]
    #[arg(long, value_name = "[CHANNEL=]NAME")]
    key_env: Vec<String>,
    /// A header for every request, or for one arm of `ab`. May be repeated
    #[arg(long, value_name = "[ARM=]NAME: VALUE")]
    header: Vec<String>,
    /// JSON to merge into every request, or into one arm's. A null takes a member out. May be repeated
    #[arg(long, value_name = "[ARM=]JSON")]
    extra_body: Vec<String>,
    /// The longest that one request may take
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = parse_duration)]
    pub(crate) timeout: Duration,
}

pub(crate) struct Endpoint {
    pub channel: String,
    /// Unless it is named, it is chat, or that of a log.
    pub named_api: Option<Api>,
    pub base: BaseUrl,
    /// The one query that a base may have, which Azure needs.
    api_version: Option<String>,
    pub pool: Pool,
    key: Option<String>,
}

impl Access {
    pub(crate) fn tweaks(&self, has_arms: bool) -> Result<Tweaks, Invalid> {
        Tweaks::parse(&self.header, &self.extra_body, has_arms)
    }

    pub(crate) fn endpoints(&self) -> Result<Vec<Rc<Endpoint>>, Invalid> {
        let endpoints = self
            .base_url
            .iter()
            .map(|text| self.endpoint(text).map(Rc::new));
        let endpoints: Vec<_> = endpoints.collect::<Result<_, _>>()?;
        let count = |channel: &str| {
            endpoints
                .iter()
                .filter(|endpoint| endpoint.channel == channel)
                .count()
        };
        if let Some(twin) = endpoints
            .iter()
            .find(|endpoint| count(&endpoint.channel) > 1)
        {
            return Err(format!(
                "two endpoints are called {}; name each, as in --base-url a=URL",
                twin.channel
            )
            .into());
        }
        if let Some(channel) = self
            .api
            .iter()
            .chain(&self.key_env)
            .filter_map(|it| named(it).0)
            .find(|it| count(it) == 0)
        {
            return Err(format!(
                "no endpoint is called {channel}; name one, as in --base-url {channel}=URL"
            )
            .into());
        }
        let keyed = endpoints
            .iter()
            .filter(|it| it.key.is_some() && for_channel(&self.key_env, &it.channel).is_none());
        let hosts: Vec<_> = keyed
            .map(|endpoint| endpoint.base.authority().host())
            .collect();
        if hosts.windows(2).any(|pair| pair[0] != pair[1]) {
            let remedy = format!(
                "give each its own with --key-env CHANNEL=NAME, or allow it with --key-env {DEFAULT_KEY}"
            );
            return Err(format!("one key would go to {}; {remedy}", hosts.join(" and ")).into());
        }
        Ok(endpoints)
    }

    fn endpoint(&self, text: &str) -> Result<Endpoint, Invalid> {
        let (name, url) = named(text);
        let (url, api_version) = split_api_version(url);
        let url: BaseUrl = url
            .parse()
            .map_err(|error| format!("--base-url: {error}"))?;
        let channel = name.map_or_else(|| url.authority().to_string(), str::to_owned);
        let named_api = match for_channel(&self.api, &channel) {
            Some(api) => Some(
                Api::from_str(api, true)
                    .map_err(|_| format!("--api {api}: use chat, responses or anthropic"))?,
            ),
            None => Api::ALL
                .into_iter()
                .find(|api| url.path().ends_with(api.route())),
        };
        let variable = for_channel(&self.key_env, &channel);
        let key = std::env::var(variable.unwrap_or(DEFAULT_KEY))
            .ok()
            .map(|key| key.trim().to_owned());
        if variable.is_some() && key.is_none() {
            // What was given is not quoted, since it may be the key itself.
            return Err(
                "--key-env takes the name of an environment variable, and that one is not set"
                    .into(),
            );
        }
        if key
            .as_ref()
            .is_some_and(|key| HeaderValue::try_from(key).is_err())
        {
            return Err("the key has characters that a header cannot hold".into());
        }
        let base = url.of_api(&Api::ALL.map(Api::route));
        let pool = Pool::new(Connector::new(&base)?);
        Ok(Endpoint {
            channel,
            named_api,
            base,
            api_version: api_version.map(str::to_owned),
            pool,
            key: key.filter(|key| !key.is_empty()),
        })
    }
}

/// Any other query stays in the URL and is refused with it, since it may hold a key.
fn split_api_version(url: &str) -> (&str, Option<&str>) {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-.".contains(character);
    match url.split_once("?api-version=") {
        Some((base, version)) if version.chars().all(is_plain) => (base, Some(version)),
        _ => (url, None),
    }
}

/// The value that names this channel, or else the last that names none.
fn for_channel<'a>(values: &'a [String], channel: &str) -> Option<&'a str> {
    let find = |wanted| {
        values
            .iter()
            .rev()
            .map(|text| named(text))
            .find(|(name, _)| *name == wanted)
    };
    find(Some(channel))
        .or_else(|| find(None))
        .map(|(_, value)| value)
}

impl Endpoint {
    pub fn api(&self) -> Api {
        self.named_api.unwrap_or(Api::Chat)
    }

    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// The path and the query for a `route`, which may have a query of its own.
    pub fn target(&self, route: &str) -> String {
        let target = format!("{}{route}", self.base.path());
        match &self.api_version {
            Some(version) if route.contains('?') => format!("{target}&api-version={version}"),
            Some(version) => format!("{target}?api-version={version}"),
            None => target,
        }
    }

    pub fn headers(&self, api: Api) -> HeaderMap {
        // Azure takes its keys in a header of its own, and a token of Entra ID, which is a JWT, as a bearer.
        let is_jwt = self.key().is_some_and(|key| key.starts_with("eyJ"));
        let (key_header, key) = match api {
            Api::Anthropic => ("x-api-key", self.key.clone()),
            _ if self.api_version.is_some() && !is_jwt => ("api-key", self.key.clone()),
            _ => (
                "authorization",
                self.key().map(|key| format!("Bearer {key}")),
            ),
        };
        let all = [
            ("host", Some(self.base.authority().to_string())),
            (
                "user-agent",
                Some(concat!("firstink/", env!("CARGO_PKG_VERSION")).into()),
            ),
            ("content-type", Some("application/json".into())),
            (
                "anthropic-version",
                (api == Api::Anthropic).then(|| "2023-06-01".into()),
            ),
            (key_header, key),
        ];
        all.into_iter()
            .filter_map(|(name, value)| {
                Some((
                    header::HeaderName::from_static(name),
                    value?.try_into().ok()?,
                ))
            })
            .collect()
    }
}
