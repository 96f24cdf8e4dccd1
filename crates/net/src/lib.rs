//! HTTP that several commands share: serving, draining, and sending records to a collector.

mod client;
mod collector;
mod identity;
mod outbox;
mod series;
mod server;

pub use client::{
    BaseUrl, Client, InvalidUrl, KEEP_IDLE, causes, client, client_without_pool, tls_config,
};
pub use collector::{Collector, Receipt, Rejected, SendError};
pub use identity::{random_id, request_ids, unix_ms};
pub use outbox::{Outbox, OutboxCounts};
pub use series::{PROMETHEUS_TEXT, Series};
pub use server::{Lifetime, Peer, Protocols, serve};
