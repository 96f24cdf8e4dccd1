use std::cell::RefCell;
use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use firstink_analysis::parse_duration;
use firstink_core::{Field, Outcome, Record};
use firstink_net::Outbox;
use firstink_probe::{Access, Plan, Row, Settings, Summary};
use indicatif::ProgressBar;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::{read_log, show};
use crate::commands::collector;
use crate::output::Format;
use crate::record_file::RecordFile;
use crate::terminal::{printable, progress};
use crate::{folder, server};

/// How long the last records get to reach the collector.
const FLUSH_WITHIN: Duration = Duration::from_secs(10);

/// As a shell reports Ctrl-C.
const INTERRUPTED: u8 = 130;

const MAX_COMPLAINTS: usize = 10;

/// Run experiments, and end with their summary
///
/// Nothing is retried: time-outs and errors become rows. A model whose first request is refused gets no
/// more. Exits with 1 then, or if no request succeeded.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    access: Access,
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

/// Where rows go.
struct Keeper {
    file: Option<RecordFile>,
    outbox: Option<Outbox>,
    records: Vec<Record>,
    complaints: HashSet<String>,
    has_lost_a_model: bool,
}

pub async fn run(args: Args, format: Format) -> Result<ExitCode> {
    let logs = args
        .settings
        .log
        .iter()
        .map(|path| read_log(path))
        .collect::<Result<Vec<_>>>()?;
    let mut allowed = args.max_requests.unwrap_or(usize::MAX);
    let make_plan =
        |most| Plan::new(&args.access, &args.settings, &logs).map(|plan| plan.capped(most));
    let (mut plan, collector) = (
        make_plan(allowed)?,
        args.collector.as_deref().map(collector).transpose()?,
    );
    if args.dry_run {
        return format.print(&plan.outline()).map(|()| ExitCode::SUCCESS);
    }
    folder::ensure_apart(args.out.as_deref(), &args.settings.log)?;
    let file = args.out.as_deref().map(RecordFile::append_to).transpose()?;
    folder::ensure_apart(
        args.html.as_deref(),
        args.settings.log.iter().chain(&args.out),
    )?;
    let keeper = Keeper {
        file,
        outbox: collector.map(Outbox::start),
        records: Vec::new(),
        complaints: HashSet::new(),
        has_lost_a_model: false,
    };
    let (keeper, stop, signal) = (
        Rc::new(RefCell::new(keeper)),
        CancellationToken::new(),
        server::stop_signal()?,
    );
    let guard = stop.clone().drop_guard();
    tokio::spawn(async move { (signal.await, drop(guard)) });
    server::allow_many_files();
    let mut is_first_run = true;
    loop {
        let start = Instant::now();
        let kept = run_once(plan, &stop, &keeper).await;
        let (records, outbox) = Some(keeper.borrow_mut())
            .map(|mut it| (it.records.split_off(0), it.outbox.clone()))
            .unwrap_or_default();
        let shown = show(&Summary::of(&records), format, args.html.as_deref());
        let unsent = if let Some(outbox) = outbox {
            outbox.flush(FLUSH_WITHIN).await
        } else {
            0
        };
        kept.and(shown)?;
        allowed -= records.len();
        let was_cut_short = stop.is_cancelled();
        let has_lost_a_model = std::mem::take(&mut keeper.borrow_mut().has_lost_a_model);
        // A refusal in a later run may be an outage, which is what the repeats are there to see.
        let is_set_up_wrong = has_lost_a_model && is_first_run;
        is_first_run = false;
        let interval = args.every.filter(|_| allowed > 0 && !is_set_up_wrong);
        let next = interval.map(|every| start + every);
        if let Some(next) = next
            && stop.run_until_cancelled(sleep_until(next)).await.is_some()
        {
            plan = make_plan(allowed)?;
            continue;
        }
        if unsent > 0 {
            eprintln!(
                "{unsent} records did not reach the collector. `firstink import` can send the file of --out."
            );
        }
        let has_failed = unsent > 0
            || has_lost_a_model
            || records
                .iter()
                .all(|record| record.outcome() != Some(Outcome::Completed));
        return Ok(ExitCode::from(if was_cut_short {
            INTERRUPTED
        } else {
            has_failed.into()
        }));
    }
}

async fn run_once(
    plan: Plan,
    stop: &CancellationToken,
    keeper: &Rc<RefCell<Keeper>>,
) -> Result<()> {
    let outline = plan.outline();
    eprintln!(
        "Sending {} requests with about {} prompt tokens.",
        outline.requests, outline.prompt_tokens
    );
    outline.arms.iter().for_each(|arm| eprintln!("{arm}"));
    if outline.over_the_cap > 0 {
        eprintln!(
            "--max-requests leaves out the last {} of the plan.",
            outline.over_the_cap
        );
    }
    let (bar, keeper) = (progress(outline.requests as u64), keeper.clone());
    let ran = plan.run(stop, {
        let bar = bar.clone();
        move |row| keeper.borrow_mut().keep(row, &bar)
    });
    let ran = ran.await;
    bar.finish_and_clear();
    Ok(ran?)
}

impl Keeper {
    fn keep(&mut self, row: Row, bar: &ProgressBar) -> io::Result<()> {
        let written = self
            .file
            .as_mut()
            .map_or(Ok(()), |file| file.add(&row.record));
        self.outbox
            .iter()
            .for_each(|outbox| outbox.add(&row.record));
        let [experiment, channel] =
            [Field::Experiment, Field::Channel].map(|it| row.record.text(it).unwrap_or_default());
        if let Some(complaint) = row.complaint.map(|it| format!("{channel}: {it}"))
            && (self.complaints.len() < MAX_COMPLAINTS || row.notice.is_some())
            && self.complaints.insert(complaint.clone())
        {
            bar.suspend(|| eprintln!("{complaint}"));
        }
        if let Some(notice) = row.notice {
            bar.suspend(|| eprintln!("{channel}: {}", printable(&notice)));
        }
        self.has_lost_a_model |= row.ends_its_model;
        bar.set_message(experiment.to_owned());
        bar.inc(1);
        self.records.push(row.record);
        written
    }
}
