//! The kit and the app, built for wasm by this crate's build script and embedded in the binary.

mod file;

pub use file::File;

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
