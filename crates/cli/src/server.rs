//! Listens, and waits for the signal to stop.

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};

use anyhow::{Context, Result};
use axum::Router;
use firstink_net::{Protocols, Shutdown};
use tokio::net::TcpSocket;
use tower::ServiceExt;

/// Where the collector listens unless it is told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:4747";

/// Connections that may wait to be accepted. The usual 128 drops some of a burst.
const BACKLOG: u32 = 4096;

/// Raises the limit on open files. A stream takes a descriptor or two, and the soft limit is often 1,024.
/// A failure is ignored here, because an error is reported later if the limit is reached.
pub fn allow_many_files() {
    let _ = rlimit::increase_nofile_limit(u64::MAX);
}

pub fn bind(address: &str) -> Result<TcpListener> {
    bind_for("--listen", address)
}

/// `flag` is the option that gave the address, for an error to name.
pub fn bind_for(flag: &str, address: &str) -> Result<TcpListener> {
    allow_many_files();
    let addresses = address.to_socket_addrs();
    let addresses = addresses.with_context(|| {
        format!("{flag} {address:?} is not a host and a port, such as {DEFAULT_ADDRESS}")
    })?;
    listen_on_first(addresses)
        .with_context(|| format!("cannot listen on {address}; choose another {flag}"))
}

/// A name can have several addresses. This takes the first that works, or else returns the first error.
fn listen_on_first(addresses: impl Iterator<Item = SocketAddr>) -> io::Result<TcpListener> {
    let mut first_error = None;
    for address in addresses {
        match listen(address) {
            Ok(listener) => return Ok(listener),
            Err(error) => {
                first_error.get_or_insert(error);
            }
        }
    }
    Err(first_error.unwrap_or_else(|| io::ErrorKind::AddrNotAvailable.into()))
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()?
    } else {
        TcpSocket::new_v6()?
    };
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)?.into_std()
}

pub fn is_on_loopback(listener: &TcpListener) -> io::Result<bool> {
    Ok(listener.local_addr()?.ip().is_loopback())
}

/// Serves in the background until `shutdown` is drained.
pub fn start(listener: TcpListener, router: Router, shutdown: &Shutdown) {
    let serving = firstink_net::serve(
        listener,
        shutdown.clone(),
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

/// Returns a future that ends at the first SIGTERM or Ctrl-C after this call.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
