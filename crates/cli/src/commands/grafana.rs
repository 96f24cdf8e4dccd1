use std::io::{self, Write};

use anyhow::Result;
use firstink_collector::grafana_dashboard;

use crate::settings::Settings;

/// Print a dashboard for Grafana, with the SLOs, the answers' times and firstink's own health
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args) -> Result<()> {
    let dashboard = grafana_dashboard(&args.settings.read()?.slo);
    Ok(writeln!(io::stdout(), "{dashboard:#}")?)
}
