use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use firstink_core::Record;
use firstink_formats::LogReader;
use firstink_net::{Collector, Receipt};
use firstink_store::{Options, Store};
use tokio::time::sleep;

use super::{Database, collector};
use crate::follow::Log;
use crate::input::{Input, Reading, refuse_address};
use crate::terminal::Progress;
use crate::text::decode_utf8;

const LOOK_EVERY: Duration = Duration::from_millis(250);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Store the records in files: JSON, JSON Lines or CSV, nginx's JSON log, or other tools' results
///
/// Importing a file twice adds nothing. Rows that cannot be read are named, and the others are stored.
#[derive(clap::Args)]
pub struct Args {
    /// The files; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    db: Database,
    /// Send the records to this collector instead, with FIRSTINK_WRITE_TOKEN if it needs one
    #[arg(long, value_name = "URL")]
    collector: Option<String>,
    #[command(flatten)]
    reading: Reading,
    /// Go on reading as the files grow, also across rotation
    #[arg(long, conflicts_with_all = ["mappings", "encoding"])]
    follow: bool,
}

enum Sink {
    Store(Store),
    Collector(Box<Collector>),
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result<()> {
    // Before the database is created, so that a mistyped name leaves nothing behind.
    for path in args
        .files
        .iter()
        .filter(|path| args.follow || *path != Path::new("-"))
    {
        refuse_address(path)?;
        fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
    }
    let sink = match &args.collector {
        Some(url) => Sink::Collector(Box::new(collector(url)?)),
        None => {
            let options = Options {
                may_create: true,
                ..Progress::for_store()
            };
            Sink::Store(Store::open_with(&args.db.path, options)?)
        }
    };
    if args.follow {
        return follow(&args.files, &sink).await;
    }
    let mut left_out = 0;
    for path in &args.files {
        left_out += import(path, &args.reading, &sink).await?;
    }
    if let Sink::Store(store) = &sink {
        store.join_new()?;
    }
    ensure!(
        left_out == 0,
        "rows left out: {left_out}. Any others are stored"
    );
    Ok(())
}

/// Returns how many rows were left out.
async fn import(path: &Path, reading: &Reading, sink: &Sink) -> Result<usize> {
    let (mut input, mut stored, mut duplicates) = (Input::open(path, reading)?, 0, 0);
    while let Some(part) = input.next_part()? {
        let (places, records): (Vec<_>, Vec<_>) = part.into_iter().unzip();
        for (batch, places) in records
            .chunks(sink.batch())
            .zip(places.chunks(sink.batch()))
        {
            let receipt = sink
                .take(batch)
                .await
                .with_context(|| format!("cannot import {}", path.display()))?;
            (stored, duplicates) = (stored + receipt.stored, duplicates + receipt.duplicates);
            let rejected = receipt
                .rejected
                .iter()
                .filter_map(|it| Some((places.get(it.index)?, &it.error)));
            rejected.for_each(|(place, cause)| input.leave_out(place, cause));
        }
    }
    println!(
        "{}: {stored} stored, {duplicates} there already, {} left out",
        path.display(),
        input.faults
    );
    input.print_faults();
    Ok(input.faults)
}

/// Starts at each file's beginning, so a restart loses nothing that is still in it.
async fn follow(paths: &[PathBuf], sink: &Sink) -> Result<()> {
    let mut logs = paths
        .iter()
        .map(|path| Log::open(path).with_context(|| format!("cannot read {}", path.display())))
        .collect::<Result<Vec<_>>>()?;
    let mut readers: Vec<_> = paths.iter().map(|_| LogReader::default()).collect();
    loop {
        let mut is_idle = true;
        for ((log, reader), path) in logs.iter_mut().zip(&mut readers).zip(paths) {
            let lines = log
                .new_lines()
                .with_context(|| format!("cannot read {}", path.display()))?;
            let read = lines
                .iter()
                .filter(|line| !line.trim_ascii().is_empty())
                .map(|line| reader.read(&decode_utf8(line)));
            let (records, faults): (Vec<_>, Vec<_>) = read.partition(Result::is_ok);
            let mut faults: Vec<_> = faults.into_iter().filter_map(Result::err).collect();
            faults.extend(insist(sink, &records.into_iter().flatten().collect::<Vec<_>>()).await);
            if let Some(error) = faults.first() {
                tracing::warn!(file = %path.display(), left_out = faults.len(), error, "lines cannot be stored");
            }
            is_idle &= lines.is_empty();
        }
        if is_idle {
            if let Sink::Store(store) = sink
                && let Err(error) = store.keep_up()
            {
                tracing::warn!(%error, "cannot join new records");
            }
            sleep(LOOK_EVERY).await;
        } else if let Sink::Store(store) = sink {
            sleep(store.ideal_insert().1).await;
        }
    }
}

/// Tries until the records are stored or rejected, and returns the causes of the rejections. The log is the queue meanwhile.
async fn insist(sink: &Sink, records: &[Record]) -> Vec<String> {
    while !records.is_empty() {
        match sink.take(records).await {
            Ok(receipt) => {
                return receipt
                    .rejected
                    .into_iter()
                    .map(|rejected| rejected.error)
                    .collect();
            }
            Err(error) => tracing::warn!(%error, "lines wait to be stored"),
        }
        sleep(RETRY_AFTER).await;
    }
    Vec::new()
}

impl Sink {
    /// A commit writes each page of an index that it touches, so larger ones are quicker. But they hold up a collector.
    fn batch(&self) -> usize {
        if let Self::Store(_) = self {
            20_000
        } else {
            1_000
        }
    }

    async fn take(&self, records: &[Record]) -> Result<Receipt> {
        match self {
            Self::Store(store) => {
                let stored = store
                    .insert(records)?
                    .into_iter()
                    .filter(|&is_new| is_new)
                    .count();
                Ok(Receipt {
                    stored,
                    duplicates: records.len() - stored,
                    rejected: Vec::new(),
                })
            }
            Self::Collector(collector) => Ok(collector
                .send(
                    &records
                        .iter()
                        .map(serde_json::to_string)
                        .collect::<Result<Vec<_>, _>>()?,
                )
                .await?),
        }
    }
}
