use std::io::{self, Write};

use anyhow::Result;
use firstink_collector::prometheus_rules;

use super::base_url;
use crate::settings::Settings;

/// Print Prometheus's rules for the SLOs' burn rates, the drift of predictions, lost records and silent sources
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: Settings,
    /// The collector that the alerts' commands ask [default: https:// and the first of the settings' hosts]
    #[arg(long, value_name = "URL")]
    collector: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let config = args.settings.read()?;
    if config.slo.is_empty() {
        eprintln!(
            "There is no SLO, so these rules watch no burn rate. --config names the file that has the SLOs."
        );
    }
    let collector = match &args.collector {
        Some(url) => Some(base_url("--collector", url)?.to_string()),
        None => config.hosts.first().map(|host| format!("https://{host}")),
    };
    let rules = prometheus_rules(&config.slo, collector.as_deref());
    Ok(write!(io::stdout(), "{rules}")?)
}
