//! The collector's TOML file, which the analyses read too, for its SLOs and its database.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use firstink_collector::Config;
use firstink_store::Store;

use crate::text::decode_utf8;

#[derive(clap::Args)]
pub struct Settings {
    /// The collector's TOML file
    #[arg(long, value_name = "FILE", env = "FIRSTINK_CONFIG")]
    config: Option<PathBuf>,
}

impl Settings {
    pub fn read(&self) -> Result<Config> {
        Ok(self
            .config
            .as_deref()
            .map(read)
            .transpose()?
            .unwrap_or_default())
    }
}

/// A path in the file counts from the file's folder.
fn read(path: &Path) -> Result<Config> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let file = decode_utf8(&bytes);
    let text = &*file.text;
    // A comment in another encoding does no harm.
    let has_garbled_value = |table: toml::Table| file.has_garbled(&format!("{table:?}"));
    if let Some(line) = file.first_garbled_line()
        && toml::from_str(text).map_or(true, has_garbled_value)
    {
        bail!(
            "{}, line {line}: it is not UTF-8; save the file as that",
            path.display()
        );
    }
    let mut config: Config = toml::from_str(text).map_err(|error| {
        // The parser's own message quotes the line, which may hold a token.
        let line = text[..error.span().map_or(0, |span| span.start)]
            .matches('\n')
            .count()
            + 1;
        let is_secret = text
            .lines()
            .nth(line - 1)
            .is_some_and(|line| line.contains("_tokens"));
        let cause = if is_secret {
            "tokens are written as a list: read_tokens = [\"…\"]"
        } else {
            error.message()
        };
        anyhow!("{}, line {line}: {cause}", path.display())
    })?;
    let is_a_path = |db: &&mut PathBuf| !db.as_os_str().is_empty() && !Store::is_address(db);
    if let Some(db) = config.db.as_mut().filter(is_a_path) {
        *db = path.parent().unwrap_or(path).join(&db);
    }
    Ok(config)
}
