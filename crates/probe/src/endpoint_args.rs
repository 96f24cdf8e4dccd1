//! The flags that say how to reach the endpoints, and their checks.

use std::env;
use std::rc::Rc;
use std::time::Duration;

use clap::ValueEnum;
use firstink_analysis::parse_duration;
use firstink_net::BaseUrl;
use http::HeaderValue;

use crate::api::Api;
use crate::connector::Connector;
use crate::endpoint::Endpoint;
use crate::error::ProbeError;
use crate::flag::split_name;
use crate::patch::{Arms, Patches};
use crate::pool::Pool;

const DEFAULT_KEY_VARIABLE: &str = "MODEL_ACCESS_KEY";

/// The flags that say how to reach the endpoints.
#[derive(clap::Args)]
#[command(next_help_heading = "Endpoint")]
pub struct EndpointArgs {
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

impl EndpointArgs {
    pub(crate) fn patches(&self, arms: Arms) -> Result<Patches, ProbeError> {
        Patches::parse(&self.header, &self.extra_body, arms)
    }

    pub(crate) fn endpoints(&self) -> Result<Vec<Rc<Endpoint>>, ProbeError> {
        let mut endpoints = Vec::new();
        for text in &self.base_url {
            endpoints.push(Rc::new(self.endpoint(text)?));
        }
        self.check_channel_names(&endpoints)?;
        self.check_default_key_has_one_host(&endpoints)?;
        Ok(endpoints)
    }

    /// Each endpoint must have a name of its own, and each name in another flag must be an endpoint's.
    fn check_channel_names(&self, endpoints: &[Rc<Endpoint>]) -> Result<(), ProbeError> {
        let channels: Vec<_> = endpoints
            .iter()
            .map(|endpoint| endpoint.channel.as_str())
            .collect();
        for (index, channel) in channels.iter().enumerate() {
            if channels[index + 1..].contains(channel) {
                let message = format!(
                    "two endpoints are called {channel}; name each, as in --base-url a=URL"
                );
                return Err(message.into());
            }
        }
        for text in self.api.iter().chain(&self.key_env) {
            if let (Some(channel), _) = split_name(text)
                && !channels.contains(&channel)
            {
                let message = format!(
                    "no endpoint is called {channel}; name one, as in --base-url {channel}=URL"
                );
                return Err(message.into());
            }
        }
        Ok(())
    }

    fn check_default_key_has_one_host(&self, endpoints: &[Rc<Endpoint>]) -> Result<(), ProbeError> {
        let hosts: Vec<_> = endpoints
            .iter()
            .filter(|endpoint| endpoint.key.is_some())
            .filter(|endpoint| value_for_channel(&self.key_env, &endpoint.channel).is_none())
            .map(|endpoint| endpoint.base.authority().host())
            .collect();
        if hosts.iter().all(|&host| host == hosts[0]) {
            return Ok(());
        }
        let hosts = hosts.join(" and ");
        let message = format!(
            "one key would go to {hosts}; give each its own with --key-env CHANNEL=NAME, \
             or allow it with --key-env {DEFAULT_KEY_VARIABLE}"
        );
        Err(message.into())
    }

    fn endpoint(&self, text: &str) -> Result<Endpoint, ProbeError> {
        let (name, url) = split_name(text);
        let (url, api_version) = split_api_version(url);
        let url: BaseUrl = url
            .parse()
            .map_err(|error| format!("--base-url: {error}"))?;
        let channel = name.unwrap_or(url.authority().as_str()).to_owned();
        let named_api = self.named_api(&channel, &url)?;
        let key = self.key(&channel)?;
        let base = url.api_base(&Api::ALL.map(Api::route));
        let pool = Pool::new(Connector::new(&base)?);
        Ok(Endpoint {
            channel,
            named_api,
            base,
            api_version: api_version.map(str::to_owned),
            pool,
            key,
        })
    }

    /// The API that `--api` names, or else the one whose route the URL ends in.
    fn named_api(&self, channel: &str, url: &BaseUrl) -> Result<Option<Api>, ProbeError> {
        let Some(name) = value_for_channel(&self.api, channel) else {
            return Ok(Api::ALL
                .into_iter()
                .find(|api| url.path().ends_with(api.route())));
        };
        let ignore_case = true;
        let api = Api::from_str(name, ignore_case)
            .map_err(|_| format!("--api {name}: use chat, responses or anthropic"))?;
        Ok(Some(api))
    }

    fn key(&self, channel: &str) -> Result<Option<String>, ProbeError> {
        let named_variable = value_for_channel(&self.key_env, channel);
        let Ok(key) = env::var(named_variable.unwrap_or(DEFAULT_KEY_VARIABLE)) else {
            if named_variable.is_none() {
                return Ok(None);
            }
            // The flag's value is not quoted, since it may be the key itself.
            let message =
                "--key-env takes the name of an environment variable, and that one is not set";
            return Err(message.into());
        };
        let key = key.trim();
        if key.is_empty() {
            return Ok(None);
        }
        if HeaderValue::try_from(key).is_err() {
            return Err("the key has characters that a header cannot hold".into());
        }
        Ok(Some(key.into()))
    }
}

/// Any other query may hold a key, so it stays in the URL, which is then refused.
fn split_api_version(url: &str) -> (&str, Option<&str>) {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-.".contains(character);
    match url.split_once("?api-version=") {
        Some((base, version)) if version.chars().all(is_plain) => (base, Some(version)),
        _ => (url, None),
    }
}

/// The last value that names this channel, or else the last that names none.
fn value_for_channel<'a>(flags: &'a [String], channel: &str) -> Option<&'a str> {
    let mut for_this_channel = None;
    let mut for_all_channels = None;
    for text in flags {
        match split_name(text) {
            (Some(name), value) if name == channel => for_this_channel = Some(value),
            (Some(_), _) => {}
            (None, value) => for_all_channels = Some(value),
        }
    }
    for_this_channel.or(for_all_channels)
}
