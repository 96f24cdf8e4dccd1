//! The `Server-Timing` response header, as the W3C's specification of that name parses it.

use crate::json::parse_number;
use crate::record::{Field, Record};

const STAGES: [(&str, Field); 7] = [
    ("ttft", Field::ServerFirstTokenMs),
    ("queue", Field::QueueMs),
    ("tokenize", Field::TokenizeMs),
    ("prefill", Field::PrefillMs),
    ("kv_ready", Field::KvReadyMs),
    ("first_decode", Field::FirstDecodeMs),
    ("flush", Field::FlushMs),
];

/// Takes the server's stages from a `Server-Timing` header, and a request id from `rid;desc=…`.
/// Letter case makes no difference. Of two metrics or parameters with one name, the first counts.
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
    // The metrics are read backwards, so that the first one with a name overwrites the later ones.
    for metric in split_outside_quotes(header.as_bytes(), b',').iter().rev() {
        let parts = split_outside_quotes(metric, b';');
        let Some((name, parameters)) = parts.split_first() else {
            continue;
        };
        let is_named = |wanted: &str| name.eq_ignore_ascii_case(wanted.as_bytes());
        if let Some((_, field)) = STAGES.iter().find(|(stage, _)| is_named(stage)) {
            record.measure(*field, parse_number(&value_of(b"dur", parameters)));
        } else if is_named("rid") {
            let id = value_of(b"desc", parameters);
            record.set_text(Field::RequestId, str::from_utf8(&id).unwrap_or_default());
        }
    }
}

/// The `desc` of the metric `traceparent`, with which a server names its trace. It is empty if there is none.
pub fn traceparent_in_server_timing(header: &str) -> String {
    for metric in split_outside_quotes(header.as_bytes(), b',') {
        if let [name, parameters @ ..] = &split_outside_quotes(metric, b';')[..]
            && name.eq_ignore_ascii_case(b"traceparent")
        {
            return String::from_utf8(value_of(b"desc", parameters)).unwrap_or_default();
        }
    }
    String::new()
}

/// The parts between the separators, without the white space around them.
fn split_outside_quotes(text: &[u8], separator: u8) -> Vec<&[u8]> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let is_separator = |&byte: &u8| {
        if byte == b'"' && !is_escaped {
            is_quoted = !is_quoted;
        }
        is_escaped = byte == b'\\' && is_quoted && !is_escaped;
        byte == separator && !is_quoted
    };
    text.split(is_separator).map(<[u8]>::trim_ascii).collect()
}

/// The value of the first parameter with this name. It is empty if there is none.
fn value_of(name: &[u8], parameters: &[&[u8]]) -> Vec<u8> {
    for parameter in parameters {
        let mut sides = parameter.splitn(2, |&byte| byte == b'=');
        let key = sides.next().unwrap_or_default();
        if key.trim_ascii().eq_ignore_ascii_case(name) {
            return unquoted(sides.next().unwrap_or_default().trim_ascii());
        }
    }
    Vec::new()
}

/// A token or a quoted string. Whatever follows it is ignored.
fn unquoted(value: &[u8]) -> Vec<u8> {
    let Some(quoted) = value.strip_prefix(b"\"") else {
        let token = value.iter().take_while(|byte| !byte.is_ascii_whitespace());
        return token.copied().collect();
    };
    let mut text = Vec::new();
    let mut bytes = quoted.iter();
    while let Some(&byte) = bytes.next() {
        match byte {
            b'"' => break,
            b'\\' => text.extend(bytes.next()),
            _ => text.push(byte),
        }
    }
    text
}
