use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::Result;
use firstink_store::{Options, Store};

use super::{Database, moment};
use crate::record_file::Lines;
use crate::terminal::Progress;

/// Print the stored records, oldest first
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    db: Database,
    /// Only records since then: 30m, 24h, 7d, 2026-01-31 (UTC) or 2026-01-31T09:00Z
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<f64>,
    #[arg(long, value_enum, default_value_t = Lines::Jsonl)]
    format: Lines,
}

pub fn run(Args { db, since, format }: Args) -> Result<()> {
    // A bar between the lines would garble them.
    let options = if io::stdout().is_terminal() {
        Options::default()
    } else {
        Progress::for_store()
    };
    let store = Store::open_with(&db.path, options)?;
    let mut out = BufWriter::new(io::stdout().lock());
    out.write_all(&format.header()?)?;
    store.scan(since, |record| {
        anyhow::Ok(out.write_all(&format.line(&record)?)?)
    })?;
    Ok(out.flush()?)
}
