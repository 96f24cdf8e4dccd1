use anyhow::Result;
use firstink_store::Store;

use super::{Database, parse_when};
use crate::terminal::Progress;

/// Delete records for good, also while a collector runs
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub struct Args {
    #[command(flatten)]
    db: Database,
    /// This tenant's requests, with their records from every vantage point
    #[arg(long, value_name = "NAME", group = "which")]
    tenant: Option<String>,
    /// The requests with this record id, request id, response id or trace id, likewise
    #[arg(long, group = "which")]
    id: Option<String>,
    /// Records from before then: 30d, 2026-01-31 (UTC) or 2026-01-31T09:00Z
    #[arg(long, value_name = "WHEN", group = "which", value_parser = parse_when)]
    before: Option<f64>,
}

pub fn run(args: Args) -> Result<()> {
    let store = Store::open_with(&args.db.path, Progress::for_store())?;
    let deleted = if let Some(tenant) = &args.tenant {
        store.delete_tenant(tenant)?
    } else if let Some(id) = &args.id {
        store.delete_id(id)?
    } else if let Some(before_ms) = args.before {
        store.delete_before(before_ms)?
    } else {
        unreachable!("clap requires one of the three flags")
    };
    println!("Records deleted: {deleted}");
    Ok(())
}
