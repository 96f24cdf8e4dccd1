//! Reads a compressed body as it comes.

use std::io::{self, Write};
use std::mem::take;

use brotli_decompressor::DecompressorWriter;
use flate2::write::{MultiGzDecoder, ZlibDecoder};
use http::{HeaderMap, header};

use crate::headers::text;

/// The content codings that can be read.
pub const CODINGS: &[&str] = &["gzip", "br", "deflate", "identity"];

/// The most that one read may unpack to.
const MAX_BYTES: usize = 32 << 20;

pub enum Unpacker {
    Plain,
    Gzip(Box<MultiGzDecoder<Bounded>>),
    Deflate(Box<ZlibDecoder<Bounded>>),
    Brotli(Box<DecompressorWriter<Bounded>>),
}

impl Unpacker {
    /// `None` for a coding that is not known.
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        Some(
            match text(headers, header::CONTENT_ENCODING)
                .to_ascii_lowercase()
                .as_str()
            {
                "" | "identity" => Self::Plain,
                "gzip" | "x-gzip" => Self::Gzip(Box::new(MultiGzDecoder::new(Bounded::default()))),
                "deflate" => Self::Deflate(Box::new(ZlibDecoder::new(Bounded::default()))),
                "br" => Self::Brotli(Box::new(DecompressorWriter::new(Bounded::default(), 4096))),
                _ => return None,
            },
        )
    }

    /// All that can be unpacked once these bytes have come.
    pub fn unpack<'a>(&mut self, bytes: &'a [u8]) -> io::Result<std::borrow::Cow<'a, [u8]>> {
        let feed =
            |decoder: &mut dyn Write| decoder.write_all(bytes).and_then(|()| decoder.flush());
        let unpacked = match self {
            Self::Plain => return Ok(bytes.into()),
            Self::Gzip(decoder) => feed(decoder).map(|()| decoder.get_mut()),
            Self::Deflate(decoder) => feed(decoder).map(|()| decoder.get_mut()),
            Self::Brotli(decoder) => feed(decoder).map(|()| decoder.get_mut()),
        };
        Ok(take(&mut unpacked?.0).into())
    }
}

#[derive(Default)]
pub struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_BYTES {
            return Err(io::Error::other("one read unpacks to too much"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
