use anyhow::Result;
use firstink_analysis::{Figures, Row};

use super::Selection;
use super::source::Source;
use crate::terminal::{Format, printable, table};

/// Print percentiles of one metric, by any labels
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Labels to group by, such as model,route or tags.plan or day
    #[arg(long, value_name = "A,B")]
    by: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let query = args.selection.query(&[("by", &args.by)])?;
    args.format.print(&args.source.report(&query)?, |rows| as_text(rows))
}

const FIGURES: [&str; 10] = ["n", "errors", "gave up", "missing", "p50", "p90", "p95", "p99", "p99.9", "max"];

fn as_text(rows: &[Row]) -> String {
    let Some(first) = rows.first() else { return "No records match.".into() };
    let header: Vec<_> = first.group.iter().map(|(name, _)| name.as_str()).chain(FIGURES).collect();
    let cells = |row: &Row| {
        let Figures { n, errors, gave_up, missing, p50, p90, p95, p99, p999, max, tail_ok, .. } = row.figures;
        let labels = row.group.iter().map(|(_, value)| value.clone().unwrap_or_else(|| "(none)".into()));
        let counts = [
            format!("{}{n}", if tail_ok { "" } else { "*" }),
            errors.to_string(),
            gave_up.to_string(),
            missing.to_string(),
        ];
        let values =
            [p50, p90, p95, p99, p999, max].map(|value| value.map_or("-".into(), |value| format!("{value:.1}")));
        labels.chain(counts).chain(values).collect()
    };
    let caveat = if rows.iter().all(|row| row.figures.tail_ok) {
        ""
    } else {
        "\n\n* Under 100 values: too few to trust the tail."
    };
    let point = printable(&first.point.to_string());
    format!("{}, measured at {point}\n\n{}{caveat}", first.metric, table(&header, rows.iter().map(cells)))
}
