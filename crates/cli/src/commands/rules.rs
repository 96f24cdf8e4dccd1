use std::io::{self, Write};

use anyhow::Result;
use firstink_collector::prometheus_rules;

use crate::settings::Settings;

/// Print Prometheus's rules for the SLOs' burn rates, and for the drift of predictions
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args) -> Result<()> {
    let slos = args.settings.read()?.slo;
    if slos.is_empty() {
        eprintln!(
            "There is no SLO, so these rules only watch predictions. --config names the file that has the SLOs."
        );
    }
    Ok(write!(io::stdout(), "{}", prometheus_rules(&slos))?)
}
