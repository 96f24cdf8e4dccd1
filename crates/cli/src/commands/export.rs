use std::io::{self, BufWriter, Write};

use anyhow::Result;
use firstink_analysis::text_cell;
use firstink_core::{Field, Record, Value};
use firstink_store::Store;

use super::{Database, moment};
use crate::spreadsheet::write_row;

/// Print the stored records, oldest first
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    db: Database,
    /// Only records since then: 30m, 24h, 7d, 2026-01-31 (UTC) or 2026-01-31T09:00Z
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<f64>,
    #[arg(long, value_enum, default_value_t = Format::Jsonl)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One JSON object on each line
    Jsonl,
    /// One column for each field; maps and lists as JSON
    Csv,
}

pub fn run(args: Args) -> Result<()> {
    let store = Store::open(&args.db.path)?;
    let mut out = BufWriter::new(io::stdout().lock());
    match args.format {
        Format::Jsonl => {
            store.scan(args.since, |record| anyhow::Ok(writeln!(out, "{}", serde_json::to_string(&record)?)?))?;
        }
        Format::Csv => {
            let mut csv = csv::Writer::from_writer(&mut out);
            write_row(&mut csv, Field::ALL.iter().map(|field| field.name().into()))?;
            store.scan(args.since, |record| anyhow::Ok(write_row(&mut csv, cells(&record))?))?;
            csv.flush()?;
        }
    }
    Ok(out.flush()?)
}

fn cells(record: &Record) -> impl Iterator<Item = String> {
    Field::ALL.iter().map(|&field| match record.get(field) {
        None => String::new(),
        Some(Value::Text(text)) => text_cell(text),
        Some(value) => serde_json::json!(value).to_string(),
    })
}
