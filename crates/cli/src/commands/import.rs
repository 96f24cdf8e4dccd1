use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use firstink_core::Record;
use firstink_formats::LogReader;
use firstink_net::{Collector, Receipt};
use firstink_store::{IfMissing, Options, Store};
use tokio::time::sleep;

use super::{Database, collector};
use crate::follow::Log;
use crate::input::{Input, Reading, refuse_address};
use crate::terminal::Progress;
use crate::text::decode_utf8;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const RETRY_DELAY: Duration = Duration::from_secs(2);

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
    // The files are checked before the database is created, so that a mistyped name leaves nothing behind.
    for path in &args.files {
        let is_stdin = !args.follow && path == Path::new("-");
        if !is_stdin {
            refuse_address(path)?;
            fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
        }
    }
    let sink = match &args.collector {
        Some(url) => Sink::Collector(Box::new(collector(url)?)),
        None => {
            let options = Options {
                if_missing: IfMissing::Create,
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
    let mut input = Input::open(path, reading)?;
    let mut stored = 0;
    let mut duplicates = 0;
    while let Some(part) = input.next_part()? {
        let (places, records): (Vec<_>, Vec<_>) = part.into_iter().unzip();
        for (batch, places) in records
            .chunks(sink.batch_size())
            .zip(places.chunks(sink.batch_size()))
        {
            let receipt = sink
                .store(batch)
                .await
                .with_context(|| format!("cannot import {}", path.display()))?;
            stored += receipt.stored;
            duplicates += receipt.duplicates;
            for rejected in &receipt.rejected {
                if let Some(place) = places.get(rejected.index) {
                    input.leave_out(place, &rejected.error);
                }
            }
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
            let mut records = Vec::new();
            let mut faults = Vec::new();
            for line in lines.iter().filter(|line| !line.trim_ascii().is_empty()) {
                match reader.read(&decode_utf8(line)) {
                    Ok(record) => records.push(record),
                    Err(fault) => faults.push(fault),
                }
            }
            faults.extend(store_with_retries(sink, &records).await);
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
            sleep(POLL_INTERVAL).await;
        } else if let Sink::Store(store) = sink {
            sleep(store.batching().pause).await;
        }
    }
}

/// Retries until the records are stored or rejected, and returns the causes of the rejections.
/// Meanwhile, new lines wait in the log file.
async fn store_with_retries(sink: &Sink, records: &[Record]) -> Vec<String> {
    if records.is_empty() {
        return Vec::new();
    }
    loop {
        match sink.store(records).await {
            Ok(receipt) => return receipt.rejected.into_iter().map(|it| it.error).collect(),
            Err(error) => tracing::warn!(%error, "lines wait to be stored"),
        }
        sleep(RETRY_DELAY).await;
    }
}

impl Sink {
    /// A commit writes each page of an index that it touches, so a store is quicker with large batches.
    /// A collector gets smaller ones, because a large batch would hold it up.
    fn batch_size(&self) -> usize {
        match self {
            Self::Store(_) => 20_000,
            Self::Collector(_) => 1_000,
        }
    }

    async fn store(&self, records: &[Record]) -> Result<Receipt> {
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
            Self::Collector(collector) => {
                let texts: Result<Vec<_>, _> = records.iter().map(serde_json::to_string).collect();
                Ok(collector.send(&texts?).await?)
            }
        }
    }
}
