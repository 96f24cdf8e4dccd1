use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Result, ensure};
use firstink_analysis::RecordFilter;
use firstink_core::Record;
use firstink_store::Options;

use super::Selection;
use super::source::Stored;
use crate::parquet_file::ParquetFile;
use crate::record_file::LineFormat;
use crate::terminal::Progress;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One JSON object on each line
    Jsonl,
    /// One column for each field; maps and lists as JSON
    Csv,
    /// The same columns, with their types, compressed
    Parquet,
}

/// Print the stored records, oldest first
#[derive(clap::Args)]
#[command(
    mut_arg("metric", |arg| arg.hide(true)),
    mut_arg("vantage", |arg| arg.help("Whose records to print: browser, edge, server or probe [default: all]"))
)]
pub struct Args {
    #[command(flatten)]
    stored: Stored,
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t = Format::Jsonl)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    ensure!(
        args.selection.metric.is_none(),
        "an export has every field, so it takes no --metric"
    );
    match args.format {
        Format::Jsonl => write_lines(&args, LineFormat::Jsonl),
        Format::Csv => write_lines(&args, LineFormat::Csv),
        Format::Parquet => write_parquet(&args),
    }
}

fn write_lines(args: &Args, format: LineFormat) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    // The header is written with the first record, so that an export which fails at once prints nothing.
    let mut header = format.header()?;
    each_record(args, |record| {
        out.write_all(&std::mem::take(&mut header))?;
        Ok(out.write_all(&format.line(&record)?)?)
    })?;
    out.write_all(&header)?;
    Ok(out.flush()?)
}

fn write_parquet(args: &Args) -> Result<()> {
    ensure!(
        !io::stdout().is_terminal(),
        "Parquet is not for a terminal; add > records.parquet"
    );
    let mut file = ParquetFile::new(io::stdout())?;
    each_record(args, |record| file.add(record))?;
    file.finish()
}

fn each_record(args: &Args, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
    let parameters = args.selection.parameters(&[]);
    let query = parameters.query()?;
    if let Some(remote) = args.stored.remote()? {
        return remote.export(&parameters, visit);
    }
    // A progress bar would garble the records if both went to the terminal.
    let options = if io::stdout().is_terminal() {
        Options::default()
    } else {
        Progress::for_store()
    };
    let store = args.stored.open(options)?;
    let filter = RecordFilter::of(&query, || store.table())?;
    store.scan(filter.since_ms(), |record| {
        if filter.passes(&record) {
            visit(record)?;
        }
        Ok(())
    })
}
