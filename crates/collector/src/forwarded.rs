//! The client addresses that proxies write into a request's headers.

use std::net::IpAddr;

use axum::http::HeaderMap;

pub const FORWARDED_FOR: &str = "x-forwarded-for";

/// Lists the items of a header, from the first proxy's to the last one's. An item that is not an address is `None`.
pub fn addresses(headers: &HeaderMap, name: &str) -> Vec<Option<IpAddr>> {
    let lines = headers.get_all(name).iter();
    let items = lines.flat_map(|line| line.to_str().unwrap_or_default().split(','));
    items.map(|item| item.trim().parse().ok()).collect()
}
