use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use axum::Router;
use firstink_analysis::parse_duration;
use firstink_collector::{Config, Listening, Service, open_store};
use firstink_net::Shutdown;

use super::{DEFAULT_DB, READ_TOKEN, WRITE_TOKEN, secret};
use crate::server;
use crate::settings::Settings;

/// How long open requests get to finish after a signal.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

/// Run the collector: take records, answer queries, and serve the dashboard and the kit
///
/// A flag goes before its environment variable, and that before the file. Off loopback it needs
/// FIRSTINK_READ_TOKEN and FIRSTINK_WRITE_TOKEN, or tokens in the file.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: Settings,
    /// The address; port 0 picks a free one [default: 127.0.0.1:4747]
    #[arg(long, value_name = "ADDR", env = "FIRSTINK_LISTEN")]
    listen: Option<String>,
    /// A SQLite file, or clickhouse://HOST:PORT/DATABASE [default: firstink.db]
    #[arg(long, value_name = "PATH", env = "FIRSTINK_DB", hide_env_values = true)]
    db: Option<PathBuf>,
    /// The sites whose pages may send beacons, such as https://app.example.com
    #[arg(
        long,
        value_name = "A,B",
        env = "FIRSTINK_ORIGINS",
        value_delimiter = ','
    )]
    origins: Option<Vec<String>>,
    /// The names under which the collector is reached, beside localhost
    #[arg(
        long,
        value_name = "A,B",
        env = "FIRSTINK_HOSTS",
        value_delimiter = ','
    )]
    hosts: Option<Vec<String>>,
    /// Delete records older than this, such as 30d [default: keep them]
    #[arg(long, value_name = "AGE", env = "FIRSTINK_RETENTION", value_parser = parse_duration)]
    retention: Option<Duration>,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<()> {
    let config = args.into_config()?;
    let listener = server::bind(config.listen.as_deref().unwrap_or(server::DEFAULT_ADDRESS))?;
    let address = listener.local_addr()?;
    let listening = Listening::at(address);
    config.check(listening).map_err(|cause| anyhow!(cause))?;
    let db = config.db.clone().unwrap_or_else(|| DEFAULT_DB.into());
    let store = open_store(db)?;
    let stop_signal = server::stop_signal()?;
    let shutdown = Shutdown::default();

    println!("firstink is collecting at http://{address}, into {store}");
    if listening == Listening::OnLoopback && config.hosts.is_empty() {
        println!(
            "Put this first in your page's <head>:\n  <script src=\"http://{address}/firstink.js\"></script>"
        );
    } else if config.origins.is_empty() {
        tracing::warn!(
            "no page may send beacons until `origins` names its site, except through an edge"
        );
    }
    tracing::info!(%address, version = env!("CARGO_PKG_VERSION"), "the collector has started");
    let service = Service::start(store, config, listening);
    server::start(listener, service.router(Router::new()), &shutdown);
    stop_signal.await;
    let cut = shutdown.drain(DRAIN_TIMEOUT).await;
    service.stop().await;
    tracing::info!(cut, "the collector has stopped");
    Ok(())
}

impl Args {
    /// Reads the settings file, and overrides it with the flags and the environment.
    fn into_config(self) -> Result<Config> {
        let mut config = self.settings.read()?;
        config.listen = self.listen.or(config.listen);
        config.db = self.db.or(config.db);
        config.retention = self.retention.or(config.retention);
        if let Some(origins) = &self.origins {
            config.origins = trimmed(origins.iter().map(String::as_str));
        }
        if let Some(hosts) = &self.hosts {
            config.hosts = trimmed(hosts.iter().map(String::as_str));
        }
        if let Some(tokens) = secret(READ_TOKEN) {
            config.read_tokens = trimmed(tokens.split(','));
        }
        if let Some(tokens) = secret(WRITE_TOKEN) {
            config.write_tokens = trimmed(tokens.split(','));
        }
        Ok(config)
    }
}

/// Trims each item of a list, and leaves out the empty ones.
fn trimmed<'a>(items: impl Iterator<Item = &'a str>) -> Vec<String> {
    items
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}
