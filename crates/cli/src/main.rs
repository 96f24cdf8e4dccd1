//! The `firstink` command: arguments, output and wiring.

mod commands;
mod document;
mod folder;
mod follow;
mod html;
mod input;
mod output;
mod parquet_file;
mod parts;
mod plot;
mod record_file;
mod render;
mod server;
mod settings;
mod spreadsheet;
mod terminal;
mod text;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use commands::{
    backup, check, completion, delete, demo, diagnose, edge, estimate, export, grafana, import,
    kit, lab, patience, probe, report, rules, serve, slo,
};
use firstink_formats::escape_controls;

/// The collector makes each record on one thread and frees it on another, which is slow with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures how a streamed model answer reaches a person: the wait, then the reading.
#[derive(Parser)]
#[command(name = "firstink", version)]
enum Command {
    Demo(demo::Args),
    Serve(serve::Args),
    Edge(edge::Args),
    Report(report::Args),
    Patience(patience::Args),
    Diagnose(diagnose::Args),
    Check(check::Args),
    Slo(slo::Args),
    Rules(rules::Args),
    Grafana(grafana::Args),
    Estimate(estimate::Args),
    Probe(probe::Args),
    Import(import::Args),
    Export(export::Args),
    Delete(delete::Args),
    Backup(backup::Args),
    Kit(kit::Args),
    Lab(lab::Args),
    Completion(completion::Args),
}

/// The exit status for bad usage or unreadable input, as clap has it.
const CANNOT_RUN: u8 = 2;

fn main() -> ExitCode {
    start_logging();
    match run(Command::parse()) {
        Ok(status) => status,
        // The program that reads the output, such as `head`, has closed it on purpose.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", escape_controls(&format!("{error:#}")));
            ExitCode::from(CANNOT_RUN)
        }
    }
}

/// Logs to standard error: as text on a terminal, and otherwise as JSON.
fn start_logging() {
    // A log that cannot be written, as on a full disk, must not take the process down.
    let log = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_ansi(false)
        .log_internal_errors(false);
    if io::stderr().is_terminal() {
        log.init();
    } else {
        log.json().flatten_event(true).init();
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(args) => return check::run(args),
        Command::Probe(args) => return probe::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Edge(args) => edge::run(args),
        Command::Report(args) => report::run(args),
        Command::Patience(args) => patience::run(args),
        Command::Diagnose(args) => diagnose::run(args),
        Command::Slo(args) => slo::run(args),
        Command::Rules(args) => rules::run(args),
        Command::Grafana(args) => grafana::run(args),
        Command::Estimate(args) => estimate::run(args),
        Command::Import(args) => import::run(args),
        Command::Export(args) => export::run(args),
        Command::Delete(args) => delete::run(args),
        Command::Backup(args) => backup::run(args),
        Command::Kit(args) => kit::run(args),
        Command::Lab(args) => lab::run(args),
        Command::Completion(args) => completion::run(args, Command::command()),
    }
    .map(|()| ExitCode::SUCCESS)
}
