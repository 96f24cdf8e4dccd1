//! Writes embedded files to a folder.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use firstink_assets::File;

pub fn write(files: &[File], dir: &Path) -> Result<()> {
    files.iter().try_for_each(|file| write_one(&dir.join(file.path), file.bytes))
}

pub fn write_one(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}
