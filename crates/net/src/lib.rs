//! HTTP that several commands share: serving, draining, and sending records to a collector.

mod client;
mod collector;
mod outbox;
mod server;

pub use client::{BaseUrl, Client, InvalidUrl, causes, client};
pub use collector::{Collector, Receipt, Rejected, SendError};
pub use outbox::Outbox;
pub use server::{Lifetime, Peer, serve};
