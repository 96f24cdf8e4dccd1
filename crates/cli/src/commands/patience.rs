use anyhow::Result;
use firstink_analysis::patience;

use super::Selection;
use super::source::{Data, Source};
use crate::output::Format;

/// Print how long people are willing to wait, and how many more would stay if the wait were shorter
#[derive(clap::Args)]
#[command(mut_arg("metric", |arg| arg.help("The mark that people wait for, such as first_content_ms [default: the latest that most records have]")))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Labels to group by, such as variant or surface,device
    #[arg(long, value_name = "A,B")]
    by: Vec<String>,
    /// Say how many more would stay if every wait were this much shorter [default: 1000]
    #[arg(long, value_name = "N")]
    faster_ms: Option<String>,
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
        ("faster-ms", args.faster_ms.as_slice()),
        ("exact", &[args.exact.to_string()]),
    ]);
    let query = parameters.query()?;
    let analysis = |data: Data| Ok(patience(&query, &*data.table()?)?);
    args.format
        .print(&args.source.analyse("patience", &parameters, analysis)?)
}
