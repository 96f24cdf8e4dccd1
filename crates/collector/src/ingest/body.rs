//! Reads a body within its limit, and within what the collector can hold.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use flate2::read::MultiGzDecoder;
use http_body_util::BodyExt;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::too_large;
use crate::Refusal;
use crate::otlp::grpc;

const BODY_WITHIN: Duration = Duration::from_secs(30);

/// What a request costs beside its body.
const OVERHEAD_BYTES: usize = 4096;

/// The bytes that have been received and are not yet stored. It fills when the disk cannot keep up.
pub struct Backlog {
    bytes: AtomicUsize,
    most: usize,
}

/// One request's part of a [`Backlog`], given back on drop.
pub struct Room {
    backlog: Arc<Backlog>,
    bytes: usize,
}

impl Backlog {
    pub fn new(most: usize) -> Arc<Self> {
        Arc::new(Self {
            bytes: AtomicUsize::new(0),
            most: most.saturating_add(OVERHEAD_BYTES),
        })
    }

    pub fn enter(self: &Arc<Self>) -> Result<Room, Refusal> {
        let mut room = Room {
            backlog: self.clone(),
            bytes: 0,
        };
        room.grow(OVERHEAD_BYTES).map(|()| room)
    }
}

impl Room {
    fn grow(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.bytes += bytes;
        if self.backlog.bytes.fetch_add(bytes, Relaxed) + bytes > self.backlog.most {
            return Err(Refusal::overloaded(
                "what waits to be stored is over limits.backlog_bytes",
            ));
        }
        Ok(())
    }

    fn shrink_to(&mut self, bytes: usize) {
        self.backlog
            .bytes
            .fetch_sub(self.bytes.saturating_sub(bytes), Relaxed);
        self.bytes = self.bytes.min(bytes);
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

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
    let (head, mut body) = request.into_parts();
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
    let mut bytes = Vec::new();
    let gather = async {
        while bytes.len() as u64 + body.size_hint().lower() <= most as u64 {
            let Some(frame) = body.frame().await else {
                return Ok(());
            };
            let more = frame
                .map_err(|_| Refusal::bad_request("the body broke off"))?
                .into_data()
                .unwrap_or_default();
            bytes.extend_from_slice(&more);
            room.grow(more.len().min(most))?;
        }
        Err(over(""))
    };
    let late = |_| {
        Refusal(
            StatusCode::REQUEST_TIMEOUT,
            format!("the body did not arrive within {BODY_WITHIN:?}"),
        )
    };
    timeout(BODY_WITHIN, gather).await.map_err(late)??;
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
