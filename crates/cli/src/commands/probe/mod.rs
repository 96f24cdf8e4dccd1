//! The probe's commands.

mod files;
mod run;
mod sink;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use files::{read_log, show_summary};
use firstink_analysis::start_ms;
use firstink_probe::{EndpointArgs, Excerpts, Summary, check_cache, list_models, parse_tokens};

use crate::folder;
use crate::input::{Reading, read_whole};
use crate::output::Format;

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
    Models(EndpointArgs),
    /// Send one request twice, and say whether cached tokens are reported
    Cache {
        /// The model to ask
        #[arg(long)]
        model: String,
        /// About how many prompt tokens. Some models cache nothing under 4,096
        #[arg(long, value_name = "TOKENS", default_value = "2000", value_parser = parse_tokens)]
        size: u32,
        #[command(flatten)]
        endpoints: EndpointArgs,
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

/// The probe runs on one thread, so that no read waits for another thread to wake.
pub fn run(args: Args) -> Result<ExitCode> {
    let runtime = tokio::runtime::LocalRuntime::new()?;
    let status = runtime.block_on(dispatch(args));
    // A name that is still being looked up must not keep the process alive.
    runtime.shutdown_background();
    status
}

async fn dispatch(Args { command, format }: Args) -> Result<ExitCode> {
    match command {
        Command::Run(args) => return run::run(*args, format).await,
        Command::Models(endpoints) => format.print(&list_models(&endpoints).await?)?,
        Command::Cache {
            model,
            size,
            endpoints,
        } => format.print(&check_cache(&endpoints, &model, size).await?)?,
        Command::Lint { log, show_text } => {
            let excerpts = if show_text {
                Excerpts::Shown
            } else {
                Excerpts::Hidden
            };
            format.print(&read_log(&log)?.lint(excerpts))?;
        }
        Command::Summarize { files, csv, html } => {
            let files = [files, csv].concat();
            folder::ensure_apart(html.as_deref(), &files)?;
            let mut records = read_whole(&files, &Reading::default())?;
            records.sort_by_key(|record| start_ms(record).map(|ms| (ms * 10.0) as u64));
            show_summary(&Summary::of(&records), format, html.as_deref())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
