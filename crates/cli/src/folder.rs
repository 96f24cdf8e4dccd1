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

/// Fails if `output` is one of the command's other files, which it would overwrite.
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
    let context = || format!("cannot write {}", path.display());
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).with_context(context)?;
    }
    fs::write(path, bytes).with_context(context)
}
