//! Writes built files to `OUT_DIR`, with the Rust that embeds them.

use std::fs;
use std::path::Path;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use brotli::enc::BrotliEncoderParams;
use sha2::{Digest, Sha384};

// These are levels of Brotli's quality.
pub const SMALLEST: i32 = 11;
pub const QUICKEST: i32 = 1;

#[derive(Clone)]
pub struct File {
    pub path: String,
    bytes: Vec<u8>,
}

impl File {
    pub fn new(path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            path: path.into(),
            bytes: bytes.into(),
        }
    }

    /// A file whose name changes with its content, so that it can be cached for good.
    pub fn hashed(stem: &str, extension: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let mut file = Self::new("", bytes);
        file.path = format!("{stem}-{}.{extension}", file.hash());
        file
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn hash(&self) -> String {
        Sha384::digest(&self.bytes)[..6]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }

    fn content_type(&self) -> &'static str {
        match self.path.rsplit('.').next() {
            Some("wasm") => "application/wasm",
            Some("css") => "text/css; charset=utf-8",
            Some("html") => "text/html; charset=utf-8",
            _ => "text/javascript; charset=utf-8",
        }
    }
}

/// Writes `OUT_DIR/NAME.rs`, a slice of `firstink_assets::File`.
pub fn write(out: &Path, name: &str, files: &[File], quality: i32) -> Result<()> {
    let mut list = String::new();
    for (index, file) in files.iter().enumerate() {
        let plain = out.join(format!("{name}-{index}"));
        let compressed = out.join(format!("{name}-{index}.br"));
        fs::write(&plain, &file.bytes)?;
        let settings = BrotliEncoderParams {
            quality,
            ..Default::default()
        };
        brotli::BrotliCompress(
            &mut &file.bytes[..],
            &mut fs::File::create(&compressed)?,
            &settings,
        )?;
        list += &format!(
            "File {{ path: {:?}, content_type: {:?}, bytes: include_bytes!({plain:?}), \
             brotli: include_bytes!({compressed:?}), hash: {:?}, integrity: \"sha384-{}\" }},\n",
            file.path,
            file.content_type(),
            file.hash(),
            BASE64_STANDARD.encode(Sha384::digest(&file.bytes)),
        );
    }
    fs::write(out.join(format!("{name}.rs")), format!("&[\n{list}]"))?;
    Ok(())
}
