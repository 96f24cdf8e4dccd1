//! Reads a body within its limit, and within what the collector can hold.

use std::io::Read;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use flate2::read::MultiGzDecoder;
use http_body_util::BodyExt;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout, timeout_at};

use super::backlog::{OVERHEAD_BYTES, Reservation};
use super::limit::Limit;
use crate::error::ApiError;
use crate::otlp::{GRPC_EXPORT_PATH, GRPC_PREFIX_BYTES};

const BODY_TIMEOUT: Duration = Duration::from_secs(30);

/// An upload counts as slow if it is still unfinished after this long, or after this many bytes.
const SLOW_AFTER: Duration = Duration::from_secs(1);
const SLOW_AFTER_BYTES: usize = 64 << 10;

/// No gzip stream grows by more than this factor when it is unpacked.
const MAX_GZIP_RATIO: usize = 1100;

enum Compression {
    None,
    Gzip,
}

/// Returns the body's bytes, unpacked and without gRPC's prefix.
pub async fn read(
    request: Request,
    limit: Limit,
    reservation: &mut Reservation,
) -> Result<Vec<u8>, ApiError> {
    let (head, body) = request.into_parts();
    let mut compression = content_encoding(&head.headers)?;
    let Ok(received) = timeout(BODY_TIMEOUT, receive(body, limit, reservation)).await else {
        let cause = format!("the body did not arrive within {BODY_TIMEOUT:?}");
        return Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, cause));
    };
    let mut bytes = received?;
    reservation.finish_upload();
    if head.uri.path() == GRPC_EXPORT_PATH {
        // Of a gRPC message's prefix, only the flag for compression matters. We offer none but gzip.
        compression = match bytes.first() {
            Some(1) => Compression::Gzip,
            _ => Compression::None,
        };
        bytes.drain(..GRPC_PREFIX_BYTES.min(bytes.len()));
    }
    match compression {
        Compression::None => Ok(bytes),
        Compression::Gzip => unpack(bytes, limit, reservation).await,
    }
}

fn content_encoding(headers: &HeaderMap) -> Result<Compression, ApiError> {
    let Some(value) = headers.get(header::CONTENT_ENCODING) else {
        return Ok(Compression::None);
    };
    match value.as_bytes().to_ascii_lowercase().as_slice() {
        b"identity" => Ok(Compression::None),
        b"gzip" => Ok(Compression::Gzip),
        _ => Err(ApiError::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "the Content-Encoding must be gzip, or absent".into(),
        )),
    }
}

async fn unpack(
    packed: Vec<u8>,
    limit: Limit,
    reservation: &mut Reservation,
) -> Result<Vec<u8>, ApiError> {
    // The room is reserved first, since a few kilobytes can unpack to the whole limit.
    let max_unpacked = packed.len().saturating_mul(MAX_GZIP_RATIO).min(limit.max);
    reservation.grow(max_unpacked - packed.len())?;
    let unpacking = spawn_blocking(move || {
        let mut plain = Vec::new();
        let mut decoder = MultiGzDecoder::new(&packed[..]).take(limit.max as u64 + 1);
        decoder.read_to_end(&mut plain).map(|_| plain)
    });
    let plain = unpacking
        .await
        .map_err(ApiError::unavailable)?
        .map_err(|error| ApiError::bad_request(format!("the body is not gzip: {error}")))?;
    reservation.shrink_to(OVERHEAD_BYTES + plain.len());
    if plain.len() > limit.max {
        return Err(ApiError::too_large(over(limit) + ", once it is unpacked"));
    }
    Ok(plain)
}

fn over(Limit { setting, max }: Limit) -> String {
    format!("the body is over limits.{setting}, {max} bytes")
}

async fn receive(
    mut body: Body,
    limit: Limit,
    reservation: &mut Reservation,
) -> Result<Vec<u8>, ApiError> {
    let slow_at = Instant::now() + SLOW_AFTER;
    let mut bytes = Vec::new();
    while bytes.len() as u64 + body.size_hint().lower() <= limit.max as u64 {
        let is_large = bytes.len() > SLOW_AFTER_BYTES && !body.is_end_stream();
        let frame_in_time = if is_large || Instant::now() > slow_at {
            None
        } else {
            timeout_at(slow_at, body.frame()).await.ok()
        };
        let frame = match frame_in_time {
            Some(frame) => frame,
            None => {
                reservation.count_as_unfinished()?;
                body.frame().await
            }
        };
        let Some(frame) = frame else {
            return Ok(bytes);
        };
        let frame = frame.map_err(|_| ApiError::bad_request("the body broke off"))?;
        let more = frame.into_data().unwrap_or_default();
        bytes.extend_from_slice(&more);
        reservation.grow(more.len().min(limit.max))?;
    }
    Err(ApiError::too_large(over(limit)))
}
