//! The probe's commands.

mod run;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use firstink_analysis::start_ms;
use firstink_probe::{Access, Log, Summary, check_cache, list_models, tokens};

use crate::input::{self, Reading, read_whole};
use crate::output::{Format, Render};
use crate::text::decode_utf8;
use crate::{folder, html};

/// Run controlled latency experiments against a model's endpoint
///
/// The key comes from the environment variable MODEL_ACCESS_KEY, and appears in no output.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[arg(
        long,
        value_enum,
        default_value_t,
        global = true,
        help_heading = "Output"
    )]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List an endpoint's models
    Models(Access),
    /// Send one request twice, and say whether cached tokens are reported
    Cache {
        /// The model to ask
        #[arg(long)]
        model: String,
        /// About how many prompt tokens. Some models cache nothing under 4,096
        #[arg(long, value_name = "TOKENS", default_value = "2000", value_parser = tokens)]
        size: u32,
        #[command(flatten)]
        access: Access,
    },
    Run(Box<run::Args>),
    /// Sum up saved runs: ours, or the CSV of the coding-agent harness
    Summarize {
        /// What `--out` wrote
        #[arg(value_name = "FILE", required_unless_present = "csv")]
        files: Vec<PathBuf>,
        /// The same as FILE
        #[arg(long, value_name = "FILE", num_args = 1..)]
        csv: Vec<PathBuf>,
        /// Also write one self-contained page with plots
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
    },
    /// Show where each request of a log stops sharing its prefix with the one before. Sends nothing
    Lint {
        /// JSON or JSON Lines of request bodies
        log: PathBuf,
        /// Also print the text around each difference
        #[arg(long)]
        show_text: bool,
    },
}

/// On one thread, so that no read waits for another to wake.
pub fn run(args: Args) -> Result<ExitCode> {
    let runtime = tokio::runtime::LocalRuntime::new()?;
    let status = runtime.block_on(dispatch(args));
    // A name that is still being looked up must not keep the process.
    runtime.shutdown_background();
    status
}

async fn dispatch(Args { command, format }: Args) -> Result<ExitCode> {
    match command {
        Command::Run(args) => return run::run(*args, format).await,
        Command::Models(access) => format.print(&list_models(&access).await?)?,
        Command::Cache {
            model,
            size,
            access,
        } => format.print(&check_cache(&access, &model, size).await?)?,
        Command::Lint { log, show_text } => format.print(&read_log(&log)?.lint(show_text))?,
        Command::Summarize { files, csv, html } => {
            let files = [files, csv].concat();
            folder::ensure_apart(html.as_deref(), &files)?;
            let mut records = read_whole(&files, &Reading::default())?;
            records.sort_by_key(|record| start_ms(record).map(|ms| (ms * 10.0) as u64));
            show(&Summary::of(&records), format, html.as_deref())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn read_log(path: &Path) -> Result<Log> {
    let read = || {
        anyhow::Ok(Log::read(
            &decode_utf8(&input::bytes(path)?),
            &path.file_stem().unwrap_or_default().to_string_lossy(),
        )?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Either is made even if the other fails.
fn show(summary: &Summary, format: Format, page: Option<&Path>) -> Result<()> {
    let write = |path| {
        folder::write_one(
            path,
            html::page("Probe results", &summary.document()).as_bytes(),
        )
    };
    let (printed, written) = (format.print(summary), page.map_or(Ok(()), write));
    written.and(printed)
}
