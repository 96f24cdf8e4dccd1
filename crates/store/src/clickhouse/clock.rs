//! The times from which the versions of rows are made, in Unix microseconds.

use firstink_net::unix_ms;

use super::shards::Shards;
use crate::error::ErrorKind;

/// Returns the time by this machine's clock.
pub fn own_us() -> u64 {
    (unix_ms().unwrap_or(0.0) * 1000.0) as u64
}

/// Returns our own time, held within two seconds after the first shard's. The shard's clock gives only
/// seconds, but is the same for all processes.
pub fn shared_us(shards: &Shards) -> Result<u64, ErrorKind> {
    let seconds = shards.select_each([(0, "SELECT toUInt32(now())".into())], |row, _| row.u32())?;
    let shard_us = u64::from(*seconds.first().ok_or(ErrorKind::InvalidReply)?) * 1_000_000;
    Ok(own_us().clamp(shard_us, shard_us + 2_000_000))
}
