//! Reads a body within its limit, and within what the collector can hold.

use std::io::Read;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use flate2::read::MultiGzDecoder;
use http_body_util::BodyExt;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout, timeout_at};

use super::backlog::{OVERHEAD_BYTES, Room};
use super::too_large;
use crate::Refusal;
use crate::otlp::grpc;

const BODY_WITHIN: Duration = Duration::from_secs(30);

/// An upload drags on if it is still unfinished after this long, or with this many bytes.
const PROMPT_WITHIN: Duration = Duration::from_secs(1);
const PROMPT_BYTES: usize = 64 << 10;

/// `limit` is the name of the setting that `most` comes from.
pub async fn read(
    request: Request,
    most: usize,
    limit: &str,
    room: &mut Room,
) -> Result<Vec<u8>, Refusal> {
    let over = |how: &str| {
        too_large(format!(
            "the body is over limits.{limit}, {most} bytes{how}"
        ))
    };
    let (head, body) = request.into_parts();
    let is_grpc = head.uri.path() == grpc::EXPORT_PATH;
    let mut is_gzip = match head
        .headers
        .get(header::CONTENT_ENCODING)
        .map(|value| value.as_bytes().to_ascii_lowercase())
        .as_deref()
    {
        None | Some(b"identity") => false,
        Some(b"gzip") => true,
        Some(_) => {
            return Err(Refusal(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "the Content-Encoding must be gzip, or absent".into(),
            ));
        }
    };
    let late = |_| {
        Refusal(
            StatusCode::REQUEST_TIMEOUT,
            format!("the body did not arrive within {BODY_WITHIN:?}"),
        )
    };
    let gathered = timeout(BODY_WITHIN, gather(body, most, room)).await;
    let mut bytes = gathered.map_err(late)??.ok_or_else(|| over(""))?;
    room.finish_upload();
    if is_grpc {
        // Of a gRPC message's prefix, only the flag for compression matters. We offer none but gzip.
        is_gzip = bytes.first() == Some(&1);
        bytes.drain(..grpc::PREFIX_BYTES.min(bytes.len()));
    }
    if !is_gzip {
        return Ok(bytes);
    }
    // The room is taken first, since a few kilobytes can unpack to the whole limit.
    room.grow(bytes.len().saturating_mul(1100).min(most) - bytes.len())?;
    let unpack = move || {
        let mut plain = Vec::new();
        MultiGzDecoder::new(&bytes[..])
            .take(most as u64 + 1)
            .read_to_end(&mut plain)
            .map(|_| plain)
    };
    let plain = spawn_blocking(unpack).await.map_err(Refusal::unavailable)?;
    let plain =
        plain.map_err(|error| Refusal::bad_request(format!("the body is not gzip: {error}")))?;
    room.shrink_to(OVERHEAD_BYTES + plain.len());
    if plain.len() > most {
        Err(over(", once it is unpacked"))
    } else {
        Ok(plain)
    }
}

/// `None` if the body is over `most` bytes.
async fn gather(mut body: Body, most: usize, room: &mut Room) -> Result<Option<Vec<u8>>, Refusal> {
    let prompt_until = Instant::now() + PROMPT_WITHIN;
    let mut bytes = Vec::new();
    while bytes.len() as u64 + body.size_hint().lower() <= most as u64 {
        let is_large = bytes.len() > PROMPT_BYTES && !body.is_end_stream();
        let prompt = if is_large || Instant::now() > prompt_until {
            None
        } else {
            timeout_at(prompt_until, body.frame()).await.ok()
        };
        let frame = match prompt {
            Some(frame) => frame,
            None => {
                room.count_as_unfinished()?;
                body.frame().await
            }
        };
        let Some(frame) = frame else {
            return Ok(Some(bytes));
        };
        let frame = frame.map_err(|_| Refusal::bad_request("the body broke off"))?;
        let more = frame.into_data().unwrap_or_default();
        bytes.extend_from_slice(&more);
        room.grow(more.len().min(most))?;
    }
    Ok(None)
}
