//! The allowances of pages, or of servers.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::extract::Request;
use axum::http::StatusCode;
use firstink_net::Peer;
use governor::{DefaultKeyedRateLimiter, Quota};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::backlog::{Backlog, Room};
use super::labels::Labels;
use super::too_large;
use crate::{Config, Refusal};

/// What holds for a public collector unless it is set. Many people can share one address.
const PUBLIC_PAGE_RATE: NonZeroU32 = NonZeroU32::new(200).unwrap();

/// A sender may use up the allowance of this many seconds at once.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(10).unwrap();

/// After this many batches, the addresses that are within their allowance are forgotten.
const FORGET_EVERY: usize = 4096;

/// A larger body is parsed off the threads that serve requests.
const QUICK_BYTES: usize = 64 << 10;

/// No more of those are parsed at one time, since each takes a multiple of its size meanwhile.
const PARSED_AT_ONCE: usize = 2;

/// How many records a batch may have.
#[derive(Clone, Copy)]
pub struct RecordLimit {
    pub most: usize,
    /// The name of its setting.
    name: &'static str,
}

impl RecordLimit {
    pub fn check(self, count: usize) -> Result<(), Refusal> {
        let Self { most, name } = self;
        if count > most {
            return Err(too_large(format!(
                "the batch has {count} records, and limits.{name} is {most}"
            )));
        }
        Ok(())
    }
}

pub struct Intake {
    /// The settings of the bytes, of the records and of the rate, for the messages.
    names: [&'static str; 3],
    bytes: usize,
    pub(super) record_limit: RecordLimit,
    parsers: Arc<Semaphore>,
    rate: Option<(NonZeroU32, DefaultKeyedRateLimiter<Option<IpAddr>>)>,
    batches: AtomicUsize,
    backlog: Arc<Backlog>,
    pub(super) labels: Labels,
}

impl Intake {
    pub fn for_pages(config: &Config, is_public: bool) -> Self {
        let limits = &config.limits;
        let rate = limits.page_rate.or(is_public.then_some(PUBLIC_PAGE_RATE));
        Self::new(
            config,
            ["beacon_bytes", "beacon_records", "page_rate"],
            limits.beacon_bytes,
            limits.beacon_records,
            rate,
        )
    }

    pub fn for_servers(config: &Config) -> Self {
        let limits = &config.limits;
        Self::new(
            config,
            ["batch_bytes", "batch_records", "server_rate"],
            limits.batch_bytes,
            limits.batch_records,
            limits.server_rate,
        )
    }

    fn new(
        config: &Config,
        names: [&'static str; 3],
        bytes: usize,
        records: usize,
        rate: Option<NonZeroU32>,
    ) -> Self {
        let limiter = |rate| {
            DefaultKeyedRateLimiter::keyed(
                Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS)),
            )
        };
        Self {
            names,
            bytes,
            record_limit: RecordLimit {
                most: records,
                name: names[1],
            },
            parsers: Arc::new(Semaphore::new(PARSED_AT_ONCE)),
            rate: rate.map(|rate| (rate, limiter(rate))),
            batches: AtomicUsize::new(0),
            backlog: Backlog::new(config.limits.backlog_bytes, bytes),
            labels: Labels::new(
                config.limits.label_values,
                config.slo.keys().cloned().collect(),
            ),
        }
    }

    pub fn backlog_bytes(&self) -> usize {
        self.backlog.bytes()
    }

    /// Reads and parses a body. Keep the room that it takes until it is stored.
    pub async fn read<T: Send + 'static>(
        &self,
        request: Request,
        sender: Option<IpAddr>,
        parse: impl FnOnce(&[u8]) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<(T, Room), Refusal> {
        let mut room = self.backlog.enter(sender)?;
        let body = super::body::read(request, self.bytes, self.names[0], &mut room).await?;
        let parsed = if body.len() <= QUICK_BYTES {
            parse(&body)
        } else {
            let turn = self.parsers.clone().acquire_owned().await;
            let parsing = spawn_blocking(move || {
                let _turn = turn;
                parse(&body)
            });
            parsing.await.map_err(Refusal::unavailable)?
        };
        Ok((parsed?, room))
    }

    /// Counts so many records against a sender's rate.
    pub fn admit(&self, sender: Option<IpAddr>, count: usize) -> Result<(), Refusal> {
        let [.., rate_name] = self.names;
        self.record_limit.check(count)?;
        let Some((rate, limiter)) = &self.rate else {
            return Ok(());
        };
        if self
            .batches
            .fetch_add(1, Ordering::Relaxed)
            .is_multiple_of(FORGET_EVERY)
        {
            limiter.retain_recent();
        }
        // A batch larger than the burst takes the whole burst, or it could never pass.
        let cost = NonZeroU32::new(count as u32)
            .unwrap_or(NonZeroU32::MIN)
            .min(rate.saturating_mul(BURST_SECONDS));
        if limiter
            .check_key_n(&sender, cost)
            .is_ok_and(|verdict| verdict.is_ok())
        {
            return Ok(());
        }
        Err(Refusal(
            StatusCode::TOO_MANY_REQUESTS,
            format!(
                "this address is over limits.{rate_name}, {rate} records a second, of which {BURST_SECONDS} seconds' worth may come at once"
            ),
        ))
    }
}

/// Whom a request's rate counts against. The address stays in memory, and only for seconds.
pub fn address(request: &Request, proxies: usize) -> Option<IpAddr> {
    let lines = request
        .headers()
        .get_all("x-forwarded-for")
        .iter()
        .filter_map(|line| line.to_str().ok());
    let forwarded = lines
        .flat_map(|line| line.split(','))
        .rev()
        .take(proxies)
        .last()
        .and_then(|text| text.trim().parse().ok());
    Some(
        match forwarded.or(request.extensions().get().map(|peer: &Peer| peer.0))? {
            // One household has a whole /64.
            IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
            address => address,
        },
    )
}
