//! `firstink probe run`.

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use firstink_analysis::parse_duration;
use firstink_core::Outcome;
use firstink_net::Outbox;
use firstink_probe::{EndpointArgs, Log, Plan, Settings, Summary};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::files::{read_log, show_summary};
use super::sink::{RunResults, Sink};
use crate::commands::collector;
use crate::output::Format;
use crate::record_file::RecordFile;
use crate::terminal::progress;
use crate::{folder, server};

/// How long the last records get to reach the collector.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);

/// The exit status with which a shell reports Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Run experiments, and end with their summary
///
/// Nothing is retried: time-outs and errors become rows. A model whose first request is refused gets no
/// more. Exits with 1 then, or if no request succeeded.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    endpoints: EndpointArgs,
    #[command(flatten)]
    settings: Settings,
    /// Print the planned requests and prompt tokens, and send nothing
    #[arg(long, help_heading = "Cost")]
    dry_run: bool,
    /// A hard cap, with calibration, priming and all repeats
    #[arg(long, value_name = "N", help_heading = "Cost")]
    max_requests: Option<usize>,
    /// Start the run again at this interval, such as 30m, until Ctrl-C
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Cost")]
    every: Option<Duration>,
    /// Add a row for each request to this file: CSV if it ends in .csv, else JSON Lines
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Write one self-contained page with plots
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,
    /// Send the records on. A write token goes in FIRSTINK_WRITE_TOKEN
    #[arg(long, value_name = "URL", help_heading = "Output")]
    collector: Option<String>,
}

pub async fn run(args: Args, format: Format) -> Result<ExitCode> {
    let mut logs = Vec::new();
    for path in &args.settings.log {
        logs.push(read_log(path)?);
    }
    let mut requests_left = args.max_requests.unwrap_or(usize::MAX);
    let mut plan = make_plan(&args, &logs, requests_left)?;
    let collector = args.collector.as_deref().map(collector).transpose()?;
    if args.dry_run {
        format.print(&plan.outline())?;
        return Ok(ExitCode::SUCCESS);
    }

    folder::ensure_apart(args.out.as_deref(), &args.settings.log)?;
    let file = args.out.as_deref().map(RecordFile::append_to).transpose()?;
    folder::ensure_apart(
        args.html.as_deref(),
        args.settings.log.iter().chain(&args.out),
    )?;
    let outbox = collector.map(Outbox::start);
    let sink = Rc::new(RefCell::new(Sink::new(file, outbox.clone())));
    let stop = cancel_on_stop_signal()?;
    server::allow_many_files();

    let mut is_first_run = true;
    loop {
        let start = Instant::now();
        let sent = run_once(plan, &stop, &sink).await;
        let results = sink.borrow_mut().take_results();
        // Even a run that has failed gets its summary, and sends its records on.
        let shown = show_summary(&Summary::of(&results.records), format, args.html.as_deref());
        let unsent = match &outbox {
            Some(outbox) => outbox.flush(FLUSH_TIMEOUT).await,
            None => 0,
        };
        sent?;
        shown?;

        requests_left -= results.records.len();
        let was_interrupted = stop.is_cancelled();
        // A refusal in a later run may be an outage, which is what the repeats are there to see.
        let is_misconfigured = is_first_run && results.has_refused_model;
        if let Some(interval) = args.every
            && requests_left > 0
            && !is_misconfigured
        {
            let waited = stop
                .run_until_cancelled(sleep_until(start + interval))
                .await;
            if waited.is_some() {
                plan = make_plan(&args, &logs, requests_left)?;
                is_first_run = false;
                continue;
            }
        }

        if unsent > 0 {
            eprintln!(
                "{unsent} records did not reach the collector. `firstink import` can send the file of --out."
            );
        }
        let status = if was_interrupted {
            ExitCode::from(INTERRUPTED)
        } else if unsent > 0 || has_failed(&results) {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        };
        return Ok(status);
    }
}

fn make_plan(args: &Args, logs: &[Log], max_requests: usize) -> Result<Plan> {
    let plan = Plan::new(&args.endpoints, &args.settings, logs)?;
    Ok(plan.capped(max_requests))
}

fn cancel_on_stop_signal() -> Result<CancellationToken> {
    let signal = server::stop_signal()?;
    let stop = CancellationToken::new();
    let trigger = stop.clone();
    tokio::spawn(async move {
        signal.await;
        trigger.cancel();
    });
    Ok(stop)
}

async fn run_once(plan: Plan, stop: &CancellationToken, sink: &Rc<RefCell<Sink>>) -> Result<()> {
    let outline = plan.outline();
    eprintln!(
        "Sending {} requests with about {} prompt tokens.",
        outline.requests, outline.prompt_tokens
    );
    for arm in &outline.arms {
        eprintln!("{arm}");
    }
    if outline.over_the_cap > 0 {
        eprintln!(
            "--max-requests leaves out the last {} of the plan.",
            outline.over_the_cap
        );
    }
    let bar = progress(outline.requests as u64);
    let on_row = {
        let bar = bar.clone();
        let sink = sink.clone();
        move |row| sink.borrow_mut().add(row, &bar)
    };
    let result = plan.run(stop, on_row).await;
    bar.finish_and_clear();
    Ok(result?)
}

fn has_failed(results: &RunResults) -> bool {
    let has_answer = results
        .records
        .iter()
        .any(|record| record.outcome() == Some(Outcome::Completed));
    results.has_refused_model || !has_answer
}
