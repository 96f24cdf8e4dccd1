use std::process::ExitCode;

use anyhow::Result;
use firstink_analysis::{Budget, Minimum, Standing};

use super::Selection;
use super::source::{Data, Source};
use crate::output::Format;

/// Hold percentiles to budgets, as a gate for a build
///
/// Exits with 0 if all hold, 1 if one is broken, and 3 if there is too little data to tell.
/// Errors, and requests that were given up past the limit, count as breaches.
#[derive(clap::Args)]
#[command(mut_arg("metric", |arg| arg.hide(true)))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Such as 'first_paint_ms:p95<=800' or 'tokens_per_s:p5>=20'. May be repeated
    #[arg(
        long = "budget",
        value_name = "BUDGET",
        required = true,
        conflicts_with = "metric"
    )]
    budgets: Vec<Budget>,
    /// The fewest requests to judge on [default: 20 for p95, 100 for p99, and at least 5]
    #[arg(long, value_name = "N")]
    min_n: Option<usize>,
    /// The least share of the requests that must have the metric for a budget to hold [default: 0.5]
    #[arg(long, value_name = "SHARE", value_parser = Minimum::parse_share)]
    min_seen: Option<f64>,
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut parameters = args.selection.parameters(&[]);
    let query = parameters.query()?;
    parameters.add("budget", &args.budgets);
    parameters.add("min-n", args.min_n);
    parameters.add("min-seen", args.min_seen);
    let minimum = Minimum {
        n: args.min_n,
        seen: args.min_seen,
    };
    let analysis = |data: Data| -> Result<Vec<_>> {
        let table = data.table()?;
        let check = |budget: &Budget| Ok(budget.check(&query, &*table, minimum)?);
        args.budgets.iter().map(check).collect()
    };
    let results = args.source.analyse("check", &parameters, analysis)?;
    // The status must not depend on whether anybody reads the output.
    let _ = args.format.print(&results);
    let worst = results.iter().map(|result| result.standing).max();
    Ok(match worst {
        Some(Standing::Broken) => ExitCode::from(1),
        Some(Standing::TooFew) => ExitCode::from(3),
        _ => ExitCode::SUCCESS,
    })
}
