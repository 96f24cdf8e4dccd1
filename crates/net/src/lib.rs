//! HTTP that several commands share: serving, draining, and sending records to a collector.

mod client;
mod collector;
mod identity;
mod outbox;
mod server;

pub use client::{BaseUrl, Client, InvalidUrl, KEEP_IDLE, causes, client, tls_config};
pub use collector::{Collector, Receipt, Rejected, SendError};
pub use identity::{random_id, request_ids, unix_ms};
pub use outbox::Outbox;
pub use server::{Lifetime, Peer, Protocols, serve};
