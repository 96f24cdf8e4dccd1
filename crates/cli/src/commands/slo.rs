use anyhow::{Result, ensure};
use firstink_analysis::slo_standings;

use super::Selection;
use super::source::{Data, Source};
use crate::output::Format;

/// Print how each surface stands against its SLO: the error budget left, and how fast it burns
#[derive(clap::Args)]
#[command(mut_arg("metric", |arg| arg.hide(true)), mut_arg("since", |arg| arg.hide(true)))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let Selection { metric, since, .. } = &args.selection;
    ensure!(
        metric.is_none() && since.is_none(),
        "each SLO has its own metric and window; --until moves the windows' end"
    );
    let parameters = args.selection.parameters(&[]);
    let query = parameters.query()?;
    let analysis = |data: Data| {
        ensure!(
            !data.slos.is_empty(),
            "there is no SLO; give --config a file with a table such as [slo.chat] and threshold_ms = 500"
        );
        Ok(slo_standings(
            &query.with_slos(&data.slos),
            &*data.table()?,
        )?)
    };
    args.format
        .print(&args.source.analyse("slos", &parameters, analysis)?)
}
