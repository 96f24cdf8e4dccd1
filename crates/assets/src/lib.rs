//! The kit and the app, built for wasm by this crate's build script and embedded in the binary.

mod respond;

/// One built file.
#[non_exhaustive]
pub struct File {
    /// Where it belongs, relative to the collector's root or to the package's `dist`.
    pub path: &'static str,
    /// For the `Content-Type` header.
    pub content_type: &'static str,
    /// The content.
    pub bytes: &'static [u8],
    /// The content, compressed.
    pub brotli: &'static [u8],
    /// A short hash of the content. A file whose path holds it never changes.
    pub hash: &'static str,
    /// For an `integrity` attribute.
    pub integrity: &'static str,
}

/// The script tag, `firstink.js`, and all that it loads.
pub static KIT: &[File] = include!(concat!(env!("OUT_DIR"), "/kit.rs"));

/// The `dist` folder of the npm package.
pub static PACKAGE: &[File] = include!(concat!(env!("OUT_DIR"), "/package.rs"));

/// The Leptos app, from `index.html` on.
pub static APP: &[File] = include!(concat!(env!("OUT_DIR"), "/app.rs"));

/// The dashboard, which the app loads when one of its pages is opened.
pub static DASHBOARD: &[File] = include!(concat!(env!("OUT_DIR"), "/dashboard.rs"));

/// The worker that the lab and the dashboard load when a file is dropped on them.
pub static ANALYST: &[File] = include!(concat!(env!("OUT_DIR"), "/analyst.rs"));
