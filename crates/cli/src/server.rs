//! Listens, and waits for the signal to stop.

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};

use anyhow::{Context, Result};
use axum::Router;
use firstink_net::{Lifetime, Protocols};
use tokio::net::TcpSocket;
use tower::ServiceExt;

/// Where the collector listens unless it is told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:4747";

/// Connections that may wait to be accepted. The usual 128 drops some of a burst.
const BACKLOG: u32 = 4096;

/// A stream takes a descriptor or two, and the soft limit is often 1,024. If it stays there, an error says so in time.
pub fn allow_many_files() {
    let _ = rlimit::increase_nofile_limit(u64::MAX);
}

pub fn bind(address: &str) -> Result<TcpListener> {
    allow_many_files();
    let addresses = address.to_socket_addrs();
    let addresses = addresses.with_context(|| {
        format!("--listen {address:?} is not a host and a port, such as {DEFAULT_ADDRESS}")
    })?;
    let listen = |address: SocketAddr| {
        let socket = if address.is_ipv4() {
            TcpSocket::new_v4()
        } else {
            TcpSocket::new_v6()
        }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)?.into_std()
    };
    // A name can have several addresses, of which the first that works is taken.
    let mut tries = addresses.map(listen);
    let first = tries
        .next()
        .unwrap_or(Err(io::ErrorKind::AddrNotAvailable.into()));
    let listener = first.or_else(|error| tries.find_map(Result::ok).ok_or(error));
    listener.with_context(|| format!("cannot listen on {address}; choose another --listen"))
}

pub fn is_on_loopback(listener: &TcpListener) -> io::Result<bool> {
    Ok(listener.local_addr()?.ip().is_loopback())
}

/// Serves in the background until `lifetime` is drained.
pub fn start(listener: TcpListener, router: Router, lifetime: &Lifetime) {
    let serving = firstink_net::serve(
        listener,
        lifetime.clone(),
        Protocols::Http1And2,
        move |request| {
            let response = router.clone().oneshot(request);
            async { response.await.unwrap_or_else(|never| match never {}) }
        },
    );
    tokio::spawn(async {
        serving
            .await
            .inspect_err(|error| tracing::error!(%error, "cannot serve"))
    });
}

/// SIGTERM or Ctrl-C, from this call on.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
