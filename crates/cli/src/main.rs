//! The `firstink` command: arguments, output and wiring.

mod commands;
mod folder;
mod server;
mod spreadsheet;

use std::io;
use std::process::ExitCode;

use clap::Parser;
use commands::{demo, export, kit, lab, report, serve};

/// Measures how a streamed model answer reaches a person: the wait, then the reading.
#[derive(Parser)]
#[command(name = "firstink", version)]
enum Command {
    Demo(demo::Args),
    Serve(serve::Args),
    Report(report::Args),
    Export(export::Args),
    Kit(kit::Args),
    Lab(lab::Args),
}

/// The exit status for bad usage or unreadable input, as clap has it.
const CANNOT_RUN: u8 = 2;

fn main() -> ExitCode {
    tracing_subscriber::fmt().with_writer(io::stderr).with_ansi(false).init();
    let result = match Command::parse() {
        Command::Demo(args) => demo::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Report(args) => report::run(args),
        Command::Export(args) => export::run(args),
        Command::Kit(args) => kit::run(args),
        Command::Lab(args) => lab::run(args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads the output, such as `head`, has had enough.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(CANNOT_RUN)
        }
    }
}
