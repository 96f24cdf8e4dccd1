//! The collector's settings. Their TOML is a stored format: a key may be added, and none may go.

mod metrics;
mod sign_on;
mod trace_viewer;
mod traces;
mod values;

use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use firstink_analysis::Slos;
pub use metrics::Metrics;
use serde::Deserialize;
pub use sign_on::SignOn;
pub use traces::Forwarding;

const MIN_TOKEN_CHARS: usize = 16;

/// The kind of address that a collector listens on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listening {
    /// Only this machine can connect.
    OnLoopback,
    /// Other machines may be able to connect.
    OnNetwork,
}

impl Listening {
    /// Returns the kind of this address.
    pub fn at(address: SocketAddr) -> Self {
        if address.ip().is_loopback() {
            Self::OnLoopback
        } else {
            Self::OnNetwork
        }
    }
}

/// The collector's settings. `docs/operations.md` explains each of them.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// The address to listen on.
    pub listen: Option<String>,
    /// The database.
    pub db: Option<PathBuf>,
    /// The origins whose pages may write.
    pub origins: Vec<String>,
    /// The names under which the collector is reached.
    pub hosts: Vec<String>,
    /// The tokens that let a person read.
    pub read_tokens: Vec<String>,
    /// The tokens that let a server write.
    pub write_tokens: Vec<String>,
    /// The proxy whose signed-in people may read.
    pub sign_on: Option<SignOn>,
    /// How many proxies stand before the collector and add to `X-Forwarded-For`.
    pub proxies: usize,
    /// The age at which records are deleted.
    #[serde(deserialize_with = "values::optional_duration")]
    pub retention: Option<Duration>,
    /// The limits on what senders may send.
    pub limits: Limits,
    /// What each surface promises.
    pub slo: Slos,
    /// What `/metrics` tells apart, and where else it goes.
    pub metrics: Metrics,
    /// Where each turn goes as spans, and where people look at traces.
    pub traces: Forwarding,
}

/// The limits on what senders may send. A size applies both before and after decompression.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// The largest body that a page may send.
    pub beacon_bytes: usize,
    /// The most records in a page's body.
    pub beacon_records: usize,
    /// The largest body that a server may send.
    pub batch_bytes: usize,
    /// The most records in a server's body.
    pub batch_records: usize,
    /// The most distinct values of one label in an hour.
    pub label_values: usize,
    /// The most records a second from one address's pages.
    pub page_rate: Option<NonZeroU32>,
    /// The most records a second from one server's address.
    pub server_rate: Option<NonZeroU32>,
    /// The most bytes that may wait to be stored. Pages and servers each have this much.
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
    /// Fails with the reason if these settings are unsafe or cannot work.
    pub fn check(&self, listening: Listening) -> Result<(), String> {
        if self.is_public(listening)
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

    /// A collector with `hosts` stands behind a proxy, which makes it public whatever it listens on.
    pub(crate) fn is_public(&self, listening: Listening) -> bool {
        listening == Listening::OnNetwork || !self.hosts.is_empty()
    }
}
