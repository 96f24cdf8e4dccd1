//! Reads a compressed body as it comes.

use std::borrow::Cow;
use std::io::{self, Write};
use std::mem::take;

use brotli_decompressor::DecompressorWriter;
use flate2::write::{MultiGzDecoder, ZlibDecoder};
use http::{HeaderMap, header};

use crate::headers::text;

/// The content encodings that the edge can read.
pub const ENCODINGS: &[&str] = &["gzip", "br", "deflate", "identity"];

/// The most bytes that one read may decompress to.
const MAX_BYTES: usize = 32 << 20;

pub enum Decompressor {
    Plain,
    Gzip(Box<MultiGzDecoder<BoundedBuffer>>),
    Deflate(Box<ZlibDecoder<BoundedBuffer>>),
    Brotli(Box<DecompressorWriter<BoundedBuffer>>),
}

impl Decompressor {
    /// Returns `None` for an unknown encoding.
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let encoding = text(headers, header::CONTENT_ENCODING).to_ascii_lowercase();
        let output = BoundedBuffer::default();
        match encoding.as_str() {
            "" | "identity" => Some(Self::Plain),
            "gzip" | "x-gzip" => Some(Self::Gzip(Box::new(MultiGzDecoder::new(output)))),
            "deflate" => Some(Self::Deflate(Box::new(ZlibDecoder::new(output)))),
            "br" => Some(Self::Brotli(Box::new(DecompressorWriter::new(
                output, 4096,
            )))),
            _ => None,
        }
    }

    pub fn is_gzip(&self) -> bool {
        matches!(self, Self::Gzip(_))
    }

    /// Takes the next bytes of the body, and returns all new output that they make available.
    pub fn decompress<'a>(&mut self, bytes: &'a [u8]) -> io::Result<Cow<'a, [u8]>> {
        let output = match self {
            Self::Plain => return Ok(bytes.into()),
            Self::Gzip(decoder) => feed(decoder, bytes)?.get_mut(),
            Self::Deflate(decoder) => feed(decoder, bytes)?.get_mut(),
            Self::Brotli(decoder) => feed(decoder, bytes)?.get_mut(),
        };
        Ok(take(&mut output.0).into())
    }
}

fn feed<'a, W: Write>(decoder: &'a mut W, bytes: &[u8]) -> io::Result<&'a mut W> {
    decoder.write_all(bytes)?;
    decoder.flush()?;
    Ok(decoder)
}

#[derive(Default)]
pub struct BoundedBuffer(Vec<u8>);

impl Write for BoundedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_BYTES {
            return Err(io::Error::other(format!(
                "one read decompresses to more than {MAX_BYTES} bytes"
            )));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
