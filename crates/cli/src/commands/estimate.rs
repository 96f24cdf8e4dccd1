use anyhow::Result;
use firstink_analysis::estimate;

use super::Selection;
use super::source::{Data, Source};
use crate::output::Format;

/// Say what wait to expect of each model, and where to send a request
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Models to choose from, the best first. Equally good ones are joined by |, as in 'a|b,c'
    #[arg(long, value_name = "A,B")]
    candidates: Vec<String>,
    /// The surface whose SLO they must keep
    #[arg(long, value_name = "NAME")]
    surface: Option<String>,
    /// The wait that 95% must be within, or another threshold for the surface's SLO
    #[arg(long, value_name = "N")]
    budget_ms: Option<String>,
    /// What breaks a tie between equally good models: the lower number wins
    #[arg(long, value_name = "MODEL=N,…", requires = "candidates")]
    cost: Vec<String>,
    /// The size of the request's prompt
    #[arg(long, value_name = "N")]
    input_tokens: Option<String>,
    /// Its state in the cache: hit, partial, miss or unknown
    #[arg(long, value_name = "STATE")]
    cache: Option<String>,
    /// Its reasoning budget
    #[arg(long, value_name = "N")]
    reasoning_budget: Option<String>,
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let parameters = args.selection.parameters(&[
        ("candidates", &args.candidates),
        ("surface", args.surface.as_slice()),
        ("budget-ms", args.budget_ms.as_slice()),
        ("cost", &args.cost),
        ("input-tokens", args.input_tokens.as_slice()),
        ("cache", args.cache.as_slice()),
        ("reasoning-budget", args.reasoning_budget.as_slice()),
    ]);
    let query = parameters.query()?;
    let analysis = |data: Data| Ok(estimate(&query.with_slos(&data.slos), &*data.table()?)?);
    args.format
        .print(&args.source.analyse("estimate", &parameters, analysis)?)
}
