//! Behind a single sign-on proxy, a person whom the proxy has signed in may read without a token.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::HeaderName;
use firstink_net::Peer;
use ipnet::IpNet;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// The table `[sign_on]` of the settings.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignOn {
    /// The proxy puts the person's name in it, and removes it from all other requests.
    #[serde(deserialize_with = "header_name")]
    header: HeaderName,
    /// Where the proxy connects from.
    #[serde(deserialize_with = "networks")]
    from: Vec<IpNet>,
}

impl SignOn {
    /// Only the connection's own address counts, since anybody can write `X-Forwarded-For`.
    pub(crate) fn vouches_for(&self, request: &Request) -> bool {
        let is_the_proxy = |Peer(address): &Peer| self.from.iter().any(|it| it.contains(address));
        let name = request.headers().get(&self.header);
        request.extensions().get().is_some_and(is_the_proxy)
            && name.is_some_and(|it| !it.is_empty())
    }
}

fn header_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<HeaderName, D::Error> {
    let text = String::deserialize(deserializer)?;
    let fault = format!("{text:?} is no header's name; write one such as X-Forwarded-User");
    text.parse().map_err(|_| Error::custom(fault))
}

fn networks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<IpNet>, D::Error> {
    let texts = Vec::<String>::deserialize(deserializer)?;
    let networks = texts
        .iter()
        .map(|text| network(text).map_err(Error::custom));
    networks.collect()
}

fn network(text: &str) -> Result<IpNet, String> {
    let one_address = text.parse::<IpAddr>().map(IpNet::from);
    match one_address.or_else(|_| text.parse()) {
        Ok(network) if network.prefix_len() > 0 => Ok(network),
        Ok(_) => Err(format!(
            "{text:?} would let anybody claim to be signed in; name the proxy's own address"
        )),
        Err(_) => Err(format!(
            "{text:?} is no address; write one such as 10.0.0.7 or 10.0.0.0/28"
        )),
    }
}
