use std::path::PathBuf;

use anyhow::Result;
use firstink_store::Store;

use super::Database;
use crate::terminal::Progress;

/// Copy a SQLite database as it is at one moment, also while a collector runs
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    db: Database,
    /// A new file. To restore it, name it as --db
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    Store::open_with(&args.db.path, Progress::for_store())?.back_up(&args.out)?;
    println!("Wrote {}", args.out.display());
    Ok(())
}
