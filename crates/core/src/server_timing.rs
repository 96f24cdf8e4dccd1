//! The `Server-Timing` response header.

use crate::json::parse_number;
use crate::{Field, Record};

const STAGES: [(&[u8], Field); 7] = [
    (b"ttft", Field::ServerFirstTokenMs),
    (b"queue", Field::QueueMs),
    (b"tokenize", Field::TokenizeMs),
    (b"prefill", Field::PrefillMs),
    (b"kv_ready", Field::KvReadyMs),
    (b"first_decode", Field::FirstDecodeMs),
    (b"flush", Field::FlushMs),
];

/// Takes the server's stages from a `Server-Timing` header, and a request id from `rid;desc=…`.
///
/// ```
/// use firstink_core::{Field, Record, read_server_timing};
///
/// let mut record = Record::default();
/// read_server_timing(r#"db;desc="a, queue;dur=9", queue;dur=12.5, rid;desc="r-1""#, &mut record);
/// assert_eq!(record.number(Field::QueueMs), Some(12.5));
/// assert_eq!(record.text(Field::RequestId), Some("r-1"));
/// ```
pub fn read_server_timing(header: &str, record: &mut Record) {
    let mut is_quoted = false;
    let mut metric: &[u8] = &[];
    let mut starts_metric = true;
    for part in header.as_bytes().split_inclusive(|&byte| {
        is_quoted ^= byte == b'"';
        !is_quoted && matches!(byte, b',' | b';')
    }) {
        let text = match part {
            [text @ .., b',' | b';'] | text => text.trim_ascii(),
        };
        if starts_metric {
            metric = text;
        } else if let Some(duration) = text.strip_prefix(b"dur=") {
            if let Some((_, field)) = STAGES.iter().find(|(name, _)| *name == metric) {
                record.measure(*field, parse_number(unquoted(duration)));
            }
        } else if let (b"rid", Some(id)) = (metric, text.strip_prefix(b"desc=")) {
            record.set_text(
                Field::RequestId,
                str::from_utf8(unquoted(id)).unwrap_or_default(),
            );
        }
        starts_metric = part.ends_with(b",");
    }
}

fn unquoted(value: &[u8]) -> &[u8] {
    match value {
        [b'"', inner @ .., b'"'] | inner => inner,
    }
}
