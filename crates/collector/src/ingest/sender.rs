//! Tells who has sent a request.

use std::net::IpAddr;

use axum::extract::Request;
use firstink_net::Peer;

use crate::forwarded::{self, FORWARDED_FOR};

/// Returns the address that a request's rate counts against. It is kept only in memory, and only for seconds.
pub fn sender_address(request: &Request, proxies: usize) -> Option<IpAddr> {
    let peer = request.extensions().get().map(|peer: &Peer| peer.0);
    // A proxy on a dual-stack socket writes an IPv4 address as `::ffff:192.0.2.1`.
    let address = forwarded_for(request, proxies).or(peer)?.to_canonical();
    Some(match address {
        // One household has a whole /64, so the lower half of the address is cleared.
        IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
        address => address,
    })
}

/// Each proxy appends an address to `X-Forwarded-For`, so only the last `proxies` of them can be trusted.
/// The earliest of those is the sender's.
fn forwarded_for(request: &Request, proxies: usize) -> Option<IpAddr> {
    let addresses = forwarded::addresses(request.headers(), FORWARDED_FOR);
    let first_trusted = addresses.len().saturating_sub(proxies);
    *addresses.get(first_trusted)?
}
