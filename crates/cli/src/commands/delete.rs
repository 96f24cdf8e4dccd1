use anyhow::Result;
use firstink_store::Store;

use super::{Database, moment};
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
    #[arg(long, value_name = "WHEN", group = "which", value_parser = moment)]
    before: Option<f64>,
}

pub fn run(args: Args) -> Result<()> {
    let store = Store::open_with(&args.db.path, Progress::for_store())?;
    let deleted = match (&args.tenant, &args.id, args.before) {
        (Some(tenant), ..) => store.delete_tenant(tenant)?,
        (_, Some(id), _) => store.delete_id(id)?,
        (.., before) => before.map_or(Ok(0), |ms| store.delete_before(ms))?,
    };
    println!("Records deleted: {deleted}");
    Ok(())
}
