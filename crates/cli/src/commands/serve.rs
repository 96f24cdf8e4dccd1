use anyhow::Result;
use axum::Router;
use firstink_store::Store;

use super::Database;
use crate::server;

/// Run the collector: serve the kit and store its beacons
#[derive(clap::Args)]
pub struct Args {
    /// A loopback address; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = server::DEFAULT_ADDRESS)]
    listen: String,
    #[command(flatten)]
    db: Database,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<()> {
    let listener = server::bind(&args.listen)?;
    let store = Store::create(&args.db.path)?;
    let url = format!("http://{}", listener.local_addr()?);
    println!("firstink is collecting at {url}, into {}", args.db.path.display());
    println!("Put this first in your page's <head>:\n  <script src=\"{url}/firstink.js\"></script>");
    server::serve(listener, firstink_collector::router(store, Router::new())).await
}
