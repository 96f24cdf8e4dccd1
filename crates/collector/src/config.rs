//! The collector's settings. Their TOML is a stored format: a key may be added, and none may go.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use firstink_analysis::{Slos, parse_duration};
use firstink_net::BaseUrl;
use serde::{Deserialize, Deserializer};

use crate::{Forwarding, Metrics, SignOn};

const MIN_TOKEN_CHARS: usize = 16;

/// `docs/operations.md` explains each.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// The address.
    pub listen: Option<String>,
    /// The database.
    pub db: Option<PathBuf>,
    /// Whose pages may write.
    pub origins: Vec<String>,
    /// The names under which the collector is reached.
    pub hosts: Vec<String>,
    /// Each lets a person read.
    pub read_tokens: Vec<String>,
    /// Each lets a server write.
    pub write_tokens: Vec<String>,
    /// The proxy whose signed-in people may read.
    pub sign_on: Option<SignOn>,
    /// How many proxies stand before the collector and add to `X-Forwarded-For`.
    pub proxies: usize,
    /// Older records are deleted.
    #[serde(deserialize_with = "age")]
    pub retention: Option<Duration>,
    /// What is refused.
    pub limits: Limits,
    /// What each surface promises.
    pub slo: Slos,
    /// What `/metrics` tells apart, and where else it goes.
    pub metrics: Metrics,
    /// Where each turn goes as spans, and where people look at traces.
    pub traces: Forwarding,
}

/// Sizes count after decompression too.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// Of a page's body.
    pub beacon_bytes: usize,
    /// In a page's body.
    pub beacon_records: usize,
    /// Of a server's body.
    pub batch_bytes: usize,
    /// In a server's body.
    pub batch_records: usize,
    /// Distinct values of one label in an hour.
    pub label_values: usize,
    /// Records a second from one address's pages.
    pub page_rate: Option<NonZeroU32>,
    /// Records a second from one server's address.
    pub server_rate: Option<NonZeroU32>,
    /// Of the bodies that wait to be stored, for pages and for servers each.
    pub backlog_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            beacon_bytes: 1 << 20,
            beacon_records: 1_000,
            batch_bytes: 16 << 20,
            batch_records: 10_000,
            label_values: 10_000,
            page_rate: None,
            server_rate: None,
            backlog_bytes: 64 << 20,
        }
    }
}

impl Config {
    /// Names what makes these settings unsafe or useless.
    pub fn check(&self, is_on_loopback: bool) -> Result<(), String> {
        if self.is_public(is_on_loopback)
            && (self.read_tokens.is_empty() || self.write_tokens.is_empty())
        {
            return Err("a collector that is not on loopback, or has `hosts`, needs a read token and a write token. Set \
                FIRSTINK_READ_TOKEN and FIRSTINK_WRITE_TOKEN, or `read_tokens` and `write_tokens` in its --config file. \
                `openssl rand -hex 24` makes one"
                .into());
        }
        let is_weak = |token: &String| {
            token.len() < MIN_TOKEN_CHARS || !token.bytes().all(|byte| byte.is_ascii_graphic())
        };
        if self
            .read_tokens
            .iter()
            .chain(&self.write_tokens)
            .any(is_weak)
        {
            return Err(format!(
                "a token must have at least {MIN_TOKEN_CHARS} ASCII characters, and no space"
            ));
        }
        if self
            .read_tokens
            .iter()
            .any(|token| self.write_tokens.contains(token))
        {
            return Err(
                "a read token and a write token are the same; each right needs its own".into(),
            );
        }
        let is_origin = |text: &str| {
            text.split_once("://")
                .is_some_and(|(_, host)| !host.is_empty() && !host.contains('/'))
        };
        if let Some(bad) = self
            .origins
            .iter()
            .find(|origin| *origin != "*" && !is_origin(origin.trim_end_matches('/')))
        {
            return Err(format!(
                "{bad:?} is not an origin; write one such as https://app.example.com or https://*.example.com"
            ));
        }
        if let Some(bad) = self.hosts.iter().find(|host| host.contains('/')) {
            return Err(format!(
                "{bad:?} is not a host's name; write one such as firstink.example.com"
            ));
        }
        if self.limits.backlog_bytes < self.limits.batch_bytes.max(self.limits.beacon_bytes) {
            return Err(
                "limits.backlog_bytes must be at least limits.batch_bytes and limits.beacon_bytes"
                    .into(),
            );
        }
        Ok(())
    }

    /// One with `hosts` stands behind a proxy, which makes it public whatever it listens on.
    pub(crate) fn is_public(&self, is_on_loopback: bool) -> bool {
        !is_on_loopback || !self.hosts.is_empty()
    }
}

fn age<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    duration(deserializer).map(Some)
}

/// Takes an OTLP receiver's URL with `path` too, as exporters' settings often have it.
pub(crate) fn receiver_url<'de, D: Deserializer<'de>>(
    deserializer: D,
    path: &str,
) -> Result<Option<BaseUrl>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let url = text.trim_end_matches(path).parse();
    url.map(Some).map_err(serde::de::Error::custom)
}

pub(crate) fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    parse_duration(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
