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
        match &self.config {
            Some(path) => read(path),
            None => Ok(Config::default()),
        }
    }
}

/// A relative path in the file is taken as relative to the file's folder.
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
    let mut config: Config =
        toml::from_str(text).map_err(|error| parse_error(path, text, &error))?;
    if let Some(db) = &mut config.db
        && !db.as_os_str().is_empty()
        && !Store::is_address(&db)
    {
        *db = path.parent().unwrap_or(path).join(&db);
    }
    Ok(config)
}

/// The parser's full message is not used, because it quotes the line, which may hold a token.
fn parse_error(path: &Path, text: &str, error: &toml::de::Error) -> anyhow::Error {
    let offset = error.span().map_or(0, |span| span.start);
    let line_index = text[..offset].matches('\n').count();
    let line = text.lines().nth(line_index).unwrap_or_default();
    let cause = if line.contains("_tokens") {
        "tokens are written as a list: read_tokens = [\"…\"]"
    } else {
        error.message()
    };
    anyhow!("{}, line {}: {cause}", path.display(), line_index + 1)
}
