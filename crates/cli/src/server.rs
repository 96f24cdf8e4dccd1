//! Listens and serves until the process is told to stop.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::serve::ListenerExt;
use tokio::signal;

/// Where the collector listens unless it is told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:4747";

/// How long open requests get to finish after a signal.
const GRACE: Duration = Duration::from_secs(2);

pub fn bind(address: &str) -> Result<TcpListener> {
    let addresses: Vec<SocketAddr> = address
        .to_socket_addrs()
        .with_context(|| format!("--listen {address:?} is not a host and a port, such as {DEFAULT_ADDRESS}"))?
        .collect();
    ensure!(
        addresses.iter().all(|address| address.ip().is_loopback()),
        "--listen {address} is not on loopback. The collector has no access control, so it serves its own machine only"
    );
    TcpListener::bind(&addresses[..]).with_context(|| format!("cannot listen on {address}; choose another --listen"))
}

pub async fn serve(listener: TcpListener, router: Router) -> Result<()> {
    listener.set_nonblocking(true)?;
    // Nagle's algorithm would hold tokens back and merge them. Failing to turn it off costs only that.
    let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::select! {
        result = axum::serve(listener, router).with_graceful_shutdown(stop_signal()) => Ok(result?),
        () = async { stop_signal().await; tokio::time::sleep(GRACE).await } => Ok(()),
    }
}

async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = signal::unix::signal(signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = signal::ctrl_c() => {}, _ = terminate.recv() => {} };
    }
    if signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
