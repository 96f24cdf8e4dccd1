//! Reads the logs that the probe's commands take, and writes the summary that they end with.

use std::path::Path;

use anyhow::{Context, Result};
use firstink_probe::{Log, Summary};

use crate::output::{Format, Render};
use crate::text::decode_utf8;
use crate::{folder, html, input};

pub fn read_log(path: &Path) -> Result<Log> {
    let context = || format!("cannot read {}", path.display());
    let bytes = input::bytes(path).with_context(context)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    Log::read(&decode_utf8(&bytes), &name).with_context(context)
}

/// Prints the summary and writes its page. Each of the two happens even if the other fails.
pub fn show_summary(summary: &Summary, format: Format, page_path: Option<&Path>) -> Result<()> {
    let printed = format.print(summary);
    if let Some(path) = page_path {
        let page = html::page("Probe results", &summary.document());
        folder::write_one(path, page.as_bytes())?;
    }
    printed
}
