//! What the edge does to headers on the way.

use std::net::IpAddr;

use firstink_net::random_id;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};

use crate::settings::Settings;

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
pub const FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");
pub const FORWARDED_HOST: HeaderName = HeaderName::from_static("x-forwarded-host");
pub const FORWARDED_PROTO: HeaderName = HeaderName::from_static("x-forwarded-proto");

/// These headers concern one connection, and are not passed on.
const HOP_BY_HOP: [&str; 6] = [
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "transfer-encoding",
    "upgrade",
];

/// A header's first value. The text is empty if the header is missing or is not ASCII.
pub fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> &str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

/// The items of a header that is a list, over all its lines.
pub fn list(headers: &HeaderMap, name: impl header::AsHeaderName) -> impl Iterator<Item = &str> {
    headers
        .get_all(name)
        .into_iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|line| line.split(','))
        .map(str::trim)
}

/// A WebSocket's `Upgrade` is kept, since the edge passes that on.
pub fn drop_hop_by_hop(headers: &mut HeaderMap) {
    let upgrade = headers
        .get(header::UPGRADE)
        .filter(|value| value.as_bytes().eq_ignore_ascii_case(b"websocket"))
        .cloned();
    let named_by_connection: Vec<_> = list(headers, header::CONNECTION)
        .filter_map(|name| HeaderName::try_from(name).ok())
        .collect();
    for name in named_by_connection {
        headers.remove(name);
    }
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
    if let Some(upgrade) = upgrade {
        headers.insert(header::UPGRADE, upgrade);
        headers.insert(header::CONNECTION, HeaderValue::from_static("upgrade"));
    }
}

pub fn add_forwarded_for(headers: &mut HeaderMap, peer: IpAddr) {
    let peer = peer.to_string();
    let all = list(headers, FORWARDED_FOR)
        .chain([peer.as_str()])
        .collect::<Vec<_>>()
        .join(", ");
    set(headers, FORWARDED_FOR, &all);
}

/// Prepares a request's headers for the upstream, and returns the request's id.
pub fn forward(headers: &mut HeaderMap, peer: IpAddr, settings: &Settings) -> String {
    // A body without a length must be chunked on the next connection too.
    let is_chunked = headers.contains_key(header::TRANSFER_ENCODING);
    drop_hop_by_hop(headers);
    if is_chunked {
        headers.insert(
            header::TRANSFER_ENCODING,
            HeaderValue::from_static("chunked"),
        );
    }
    add_forwarded_for(headers, peer);
    headers
        .entry(FORWARDED_PROTO)
        .or_insert(HeaderValue::from_static("http"));
    let public_host = if settings.keeps_host {
        headers.get(header::HOST).cloned()
    } else {
        headers.remove(header::HOST)
    };
    if let Some(host) = public_host {
        headers.entry(FORWARDED_HOST).or_insert(host);
    }
    if text(headers, REQUEST_ID).is_empty() {
        set(headers, REQUEST_ID, &random_id());
    }
    text(headers, REQUEST_ID).into()
}

/// Removes all but `encodings` from `Accept-Encoding`, so that the edge can read the response.
pub fn accept_only(headers: &mut HeaderMap, encodings: &[&str]) {
    if !headers.contains_key(header::ACCEPT_ENCODING) {
        return;
    }
    let mut kept = Vec::new();
    for item in list(headers, header::ACCEPT_ENCODING) {
        // An item may have a weight, as in `gzip;q=0.5`.
        let name = item.split(';').next().unwrap_or_default().trim();
        if encodings
            .iter()
            .any(|known| name.eq_ignore_ascii_case(known))
        {
            kept.push(item);
        }
    }
    if kept.is_empty() {
        kept.push("identity");
    }
    let value = kept.join(", ");
    set(headers, header::ACCEPT_ENCODING, &value);
}

/// Makes sure that a response has a request id, and that a page which may read the response may read that too.
pub fn expose_request_id(headers: &mut HeaderMap, id: &str) {
    if text(headers, REQUEST_ID).is_empty() {
        set(headers, REQUEST_ID, id);
    }
    for name in ["x-request-id", "server-timing"] {
        let is_exposed = list(headers, header::ACCESS_CONTROL_EXPOSE_HEADERS)
            .any(|other| other.eq_ignore_ascii_case(name));
        if !is_exposed
            && headers.contains_key(name)
            && headers.contains_key(header::ACCESS_CONTROL_ALLOW_ORIGIN)
        {
            headers.append(
                header::ACCESS_CONTROL_EXPOSE_HEADERS,
                HeaderValue::from_static(name),
            );
        }
    }
}

pub fn set(headers: &mut HeaderMap, name: HeaderName, value: &str) {
    if let Ok(value) = HeaderValue::try_from(value) {
        headers.insert(name, value);
    }
}
