//! `clickhouse://USER:PASSWORD@HOST:PORT|HOST:PORT,HOST:PORT/DATABASE?secure=true`
//!
//! As in ClickHouse's `remote()`, commas separate shards, and bars the replicas of one shard.

use std::fmt;
use std::str::FromStr;

use firstink_net::BaseUrl;
use percent_encoding::percent_decode_str;

use crate::error::ErrorKind;

/// Stands in for a password in the address, which any user of a machine could read among the arguments.
const PASSWORD_VARIABLE: &str = "FIRSTINK_DB_PASSWORD";

pub struct Address {
    /// For each shard, the HTTP interfaces of its replicas. No list is empty.
    pub shards: Vec<Vec<BaseUrl>>,
    /// The name is safe to write between backticks.
    pub database: String,
    pub user: Option<Vec<u8>>,
    pub password: Option<Vec<u8>>,
}

/// No error quotes the text, since it may hold a password.
impl FromStr for Address {
    type Err = ErrorKind;

    fn from_str(text: &str) -> Result<Self, ErrorKind> {
        let rest = text
            .strip_prefix("clickhouse://")
            .ok_or(ErrorKind::InvalidAddress("this kind is not known"))?;
        let (login, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (rest, options) = rest.split_once('?').unwrap_or((rest, ""));
        let (scheme, default_port) = match options {
            "" | "secure=false" => ("http", 8123),
            "secure" | "secure=true" => ("https", 8443),
            _ => {
                return Err(ErrorKind::InvalidAddress(
                    "its only option is ?secure=true, for TLS",
                ));
            }
        };
        let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if database.is_empty() || !database.bytes().all(is_allowed) {
            return Err(ErrorKind::InvalidAddress(
                "it needs a name of letters, digits, _ and - after the host",
            ));
        }
        let mut shards = Vec::new();
        for replicas in hosts.split(',') {
            let urls = replicas
                .split('|')
                .map(|host| server_url(scheme, host, default_port));
            shards.push(urls.collect::<Result<_, _>>()?);
        }
        let password = percent_decoded(password).or_else(|| {
            std::env::var(PASSWORD_VARIABLE)
                .ok()
                .map(String::into_bytes)
        });
        Ok(Self {
            shards,
            database: database.into(),
            user: percent_decoded(user),
            password,
        })
    }
}

fn server_url(scheme: &str, host: &str, default_port: u16) -> Result<BaseUrl, ErrorKind> {
    // An IPv6 address has colons of its own, within brackets.
    let has_port = host.contains(':') && !host.ends_with(']');
    let text = if has_port {
        format!("{scheme}://{host}")
    } else {
        format!("{scheme}://{host}:{default_port}")
    };
    match text.parse::<BaseUrl>() {
        Ok(url) if !url.authority().host().is_empty() && url.authority().port().is_some() => {
            Ok(url)
        }
        _ => Err(ErrorKind::InvalidAddress("a host or a port cannot be read")),
    }
}

/// Returns `None` for an empty text.
fn percent_decoded(text: &str) -> Option<Vec<u8>> {
    (!text.is_empty()).then(|| percent_decode_str(text).collect())
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shards = Vec::new();
        for replicas in &self.shards {
            let hosts: Vec<_> = replicas.iter().map(|it| it.authority().as_str()).collect();
            shards.push(hosts.join("|"));
        }
        write!(f, "clickhouse://{}/{}", shards.join(","), self.database)
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn an_address_gives_its_servers_and_never_shows_its_password() {
        let address: Address = "clickhouse://me:s@c%2Fr/t?@a,[::1]|c,b:9/my-db?secure=true"
            .parse()
            .unwrap();
        assert_eq!(
            address.to_string(),
            "clickhouse://a:8443,[::1]:8443|c:8443,b:9/my-db"
        );
        assert!(address.shards[0][0].is_https());
        assert_eq!(
            (address.user.unwrap(), address.password.unwrap()),
            (b"me".into(), b"s@c/r/t?".into())
        );
        for rest in [
            "a",
            "a/",
            "/db",
            "a,/db",
            "a|/db",
            "a:x/db",
            "a:99999/db",
            "a/d`b",
            "a/db?password=secret",
            "a b/db",
        ] {
            let error = format!("clickhouse://me:secret@{rest}")
                .parse::<Address>()
                .err()
                .expect(rest)
                .to_string();
            assert!(
                error.contains("HOST:PORT/DATABASE") && !error.contains("secret"),
                "{error}"
            );
        }
    }
}
