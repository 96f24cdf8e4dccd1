//! Turns a file's bytes into text.

use encoding_rs::{Encoding, REPLACEMENT, UTF_8};
use firstink_formats::FileText;

/// Decodes by the byte-order mark, or by `encoding` if there is none. Also returns the encoding that was used.
pub fn decode<'a>(
    bytes: &'a [u8],
    encoding: &'static Encoding,
) -> (FileText<'a>, &'static Encoding) {
    let (text, used, has_bad_bytes) = encoding.decode(bytes);
    (
        FileText {
            text,
            has_bad_bytes,
        },
        used,
    )
}

/// Decodes a file for which there is no `--encoding`.
pub fn decode_utf8(bytes: &[u8]) -> FileText<'_> {
    let (text, _) = decode(bytes, UTF_8);
    text
}

/// Reads the value of `--encoding`.
pub fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    let encoding = Encoding::for_label(name.as_bytes()).filter(|&it| it != REPLACEMENT);
    encoding.ok_or("name an encoding such as windows-1252, gbk, shift_jis or utf-16le")
}
