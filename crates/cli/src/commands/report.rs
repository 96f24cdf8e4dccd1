use std::io::{self, Write};

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use firstink_analysis::{Dimension, Metric, Query, Row};
use firstink_store::Store;

use super::{Database, Since};

/// Print percentiles of one metric, by any labels
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    db: Database,
    /// A numeric field of the record, such as first_paint_ms or gap_max_ms
    #[arg(long, default_value_t)]
    metric: Metric,
    /// Labels to group by, such as model,route or tags.plan or day
    #[arg(long, value_name = "A,B")]
    by: Vec<String>,
    /// Whose records to read [default: the outermost vantage point present]
    #[arg(long, value_name = "NAME")]
    vantage: Option<String>,
    #[command(flatten)]
    since: Since,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

pub fn run(args: Args) -> Result<()> {
    let query = Query::new(args.metric, Dimension::parse_list(&args.by.join(","))?, args.vantage.as_deref())?;
    let rows = Store::open(&args.db.path)?.report(query, args.since.ms)?;
    let text = match args.format {
        Format::Json => serde_json::to_string_pretty(&rows)?,
        Format::Table => table(args.metric, &rows),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

const FIGURES: [&str; 10] = ["n", "errors", "gave up", "missing", "p50", "p90", "p95", "p99", "p99.9", "max"];

fn table(metric: Metric, rows: &[Row]) -> String {
    let Some(first) = rows.first() else { return "No records match.".into() };
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(first.group.iter().map(|(name, _)| name.as_str()).chain(FIGURES));
    for row in rows {
        let labels = row.group.iter().map(|(_, value)| value.as_deref().map_or("(none)".into(), printable));
        let n = format!("{}{}", if row.tail_ok { "" } else { "*" }, row.n);
        let counts = [row.errors, row.gave_up, row.missing].map(|count| count.to_string());
        let values = [row.p50, row.p90, row.p95, row.p99, row.p999, row.max];
        let values = values.map(|value| value.map_or("-".into(), |value| format!("{value:.1}")));
        table.add_row(labels.chain([n]).chain(counts).chain(values));
    }
    table.column_iter_mut().skip(first.group.len()).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    let caveat =
        if rows.iter().all(|row| row.tail_ok) { "" } else { "\n\n* Under 100 values: too few to trust the tail." };
    format!("{metric}, measured at the {}\n\n{}{caveat}", first.vantage, table.trim_fmt())
}

/// Any page can send labels, and a control character in one would steer the terminal.
fn printable(label: &str) -> String {
    label.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}
