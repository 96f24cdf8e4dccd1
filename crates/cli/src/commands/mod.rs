//! One file for each command, and the arguments that several share.

pub mod demo;
pub mod export;
pub mod kit;
pub mod lab;
pub mod report;
pub mod serve;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use firstink_analysis::{InvalidQuery, parse_since};
use jiff::Timestamp;

#[derive(clap::Args)]
pub struct Database {
    /// The SQLite file that holds the records
    #[arg(long = "db", value_name = "PATH", default_value = "firstink.db", value_parser = database)]
    pub path: PathBuf,
}

#[derive(clap::Args)]
pub struct Since {
    /// Only requests since then: 30m, 24h, 7d, 2026-01-31 (UTC) or 2026-01-31T09:00Z
    #[arg(long = "since", value_name = "WHEN", value_parser = since)]
    pub ms: Option<f64>,
}

fn database(path: &str) -> Result<PathBuf> {
    ensure!(!path.is_empty() && !path.contains("://"), "give the path of a SQLite file");
    Ok(path.into())
}

fn since(text: &str) -> Result<f64, InvalidQuery> {
    parse_since(text, Timestamp::now())
}
