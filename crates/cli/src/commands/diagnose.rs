use anyhow::Result;
use firstink_analysis::{Waterfall, diagnose, one_request};

use super::Selection;
use super::source::{Data, Source};
use crate::output::Format;

/// Say where the time of one request went, or what is wrong with many: where, and since when
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Print the waterfall of the request with this record id, request id, response id or trace id
    #[arg(long, value_name = "ID", conflicts_with = "Selection")]
    request: Option<String>,
    /// Above this a request is slow [default: the threshold of the surface's SLO, or 1000]
    #[arg(long, value_name = "N", conflicts_with = "request")]
    budget_ms: Option<String>,
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let mut parameters = args
        .selection
        .parameters(&[("budget-ms", args.budget_ms.as_slice())]);
    let query = parameters.query()?;
    if let Some(id) = &args.request {
        parameters.add("request", [id]);
        let analysis = |data: Data| Ok(Waterfall::of(&one_request(data.requests_around(id)?, id)?));
        let waterfall = args.source.analyse("diagnosis", &parameters, analysis)?;
        return args.format.print(&waterfall);
    }
    let analysis = |data: Data| Ok(diagnose(&query.with_slos(&data.slos), &*data.table()?)?);
    args.format
        .print(&args.source.analyse("diagnosis", &parameters, analysis)?)
}
