//! Writes whole files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use firstink_assets::File;

pub fn write(files: &[File], dir: &Path) -> Result<()> {
    files
        .iter()
        .try_for_each(|file| write_one(&dir.join(file.path), file.bytes))
}

/// Keeps an output from landing on one of the command's other files.
pub fn ensure_apart<'a>(
    output: Option<&Path>,
    others: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let Some(output) = output else { return Ok(()) };
    let is_taken = others
        .into_iter()
        .any(|other| same_file::is_same_file(output, other).unwrap_or(false));
    ensure!(
        !is_taken,
        "{} is given twice, and would be written over; name another file",
        output.display()
    );
    Ok(())
}

pub fn write_one(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}
