use anyhow::Result;
use firstink_analysis::report;

use super::Selection;
use super::source::{Data, Source};
use crate::output::Format;

/// Print percentiles of a metric, by any labels
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("contrast").args(["trend", "split", "against"]))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Labels to group by, such as model,route or tags.plan or day
    #[arg(long, value_name = "A,B")]
    by: Vec<String>,
    /// Print the metrics that matter for a kind of work: chat, long-text, batch or agent
    #[arg(long, value_name = "WORK")]
    view: Option<String>,
    /// Hold each hour, day or week against the one before
    #[arg(long, value_name = "STEP")]
    trend: Option<String>,
    /// Hold the requests since then against those before
    #[arg(long, value_name = "WHEN")]
    split: Option<String>,
    /// Hold each value of a label against this one, such as release=1.4
    #[arg(long, value_name = "LABEL=VALUE")]
    against: Option<String>,
    /// Leave out this many of each group's first requests, beside those with the phase warmup
    #[arg(long, value_name = "N")]
    warm_up: Option<String>,
    /// Round no value, where over 100,000 records would otherwise give figures within 1%
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let parameters = args.selection.parameters(&[
        ("by", &args.by),
        ("view", args.view.as_slice()),
        ("trend", args.trend.as_slice()),
        ("split", args.split.as_slice()),
        ("against", args.against.as_slice()),
        ("exact", &[args.exact.to_string()]),
        ("warm-up", args.warm_up.as_slice()),
    ]);
    let query = parameters.query()?;
    let analysis = |data: Data| Ok(report(&query, &*data.table()?)?);
    args.format
        .print(&args.source.analyse("report", &parameters, analysis)?)
}
