//! The limits that apply to all pages, or to all servers.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::extract::Request;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::backlog::{Backlog, Reservation};
use super::labels::Labels;
use super::limit::Limit;
use super::rate_limit::RateLimit;
use crate::config::{Config, Listening};
use crate::error::ApiError;

/// The default of `limits.page_rate` for a public collector. It is high because many people can share one address.
const PUBLIC_PAGE_RATE: NonZeroU32 = NonZeroU32::new(200).unwrap();

/// A larger body is parsed off the threads that serve requests.
const MAX_INLINE_PARSE_BYTES: usize = 64 << 10;

/// At most this many large bodies are parsed at one time, since each takes a multiple of its size meanwhile.
const MAX_CONCURRENT_PARSERS: usize = 2;

pub struct Intake {
    byte_limit: Limit,
    pub record_limit: Limit,
    parsers: Arc<Semaphore>,
    rate_limit: Option<RateLimit>,
    backlog: Arc<Backlog>,
    pub labels: Labels,
}

impl Intake {
    pub fn for_pages(config: &Config, listening: Listening) -> Self {
        let limits = &config.limits;
        let mut rate = limits.page_rate;
        if rate.is_none() && config.is_public(listening) {
            rate = Some(PUBLIC_PAGE_RATE);
        }
        Self::new(
            config,
            Limit::new("beacon_bytes", limits.beacon_bytes),
            Limit::new("beacon_records", limits.beacon_records),
            rate.map(|rate| RateLimit::new("page_rate", rate)),
        )
    }

    pub fn for_servers(config: &Config) -> Self {
        let limits = &config.limits;
        Self::new(
            config,
            Limit::new("batch_bytes", limits.batch_bytes),
            Limit::new("batch_records", limits.batch_records),
            limits
                .server_rate
                .map(|rate| RateLimit::new("server_rate", rate)),
        )
    }

    fn new(
        config: &Config,
        byte_limit: Limit,
        record_limit: Limit,
        rate_limit: Option<RateLimit>,
    ) -> Self {
        Self {
            byte_limit,
            record_limit,
            parsers: Arc::new(Semaphore::new(MAX_CONCURRENT_PARSERS)),
            rate_limit,
            backlog: Backlog::new(config.limits.backlog_bytes, byte_limit.max),
            labels: Labels::new(
                config.limits.label_values,
                config.slo.keys().cloned().collect(),
            ),
        }
    }

    pub fn backlog_bytes(&self) -> usize {
        self.backlog.bytes()
    }

    /// Reads and parses a body. The caller keeps the reservation until the body's records are stored.
    pub async fn read<T: Send + 'static>(
        &self,
        request: Request,
        sender: Option<IpAddr>,
        parse: impl FnOnce(&[u8]) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<(T, Reservation), ApiError> {
        let mut reservation = self.backlog.reserve(sender)?;
        let body = super::body::read(request, self.byte_limit, &mut reservation).await?;
        let parsed = if body.len() <= MAX_INLINE_PARSE_BYTES {
            parse(&body)
        } else {
            let permit = self.parsers.clone().acquire_owned().await;
            let parsing = spawn_blocking(move || {
                let _permit = permit;
                parse(&body)
            });
            parsing.await.map_err(ApiError::unavailable)?
        };
        Ok((parsed?, reservation))
    }

    /// Checks the size of a batch, and counts its records against the sender's rate.
    pub fn admit(&self, sender: Option<IpAddr>, count: usize) -> Result<(), ApiError> {
        self.record_limit.check_record_count(count)?;
        match &self.rate_limit {
            Some(rate_limit) => rate_limit.admit(sender, count),
            None => Ok(()),
        }
    }
}
