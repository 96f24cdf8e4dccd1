use std::io::{self, Write};

use anyhow::Result;
use clap_complete::{Shell, generate};

/// Print the script with which a shell completes firstink's commands and flags
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result<()> {
    // `generate` panics if it cannot write.
    let mut script = Vec::new();
    generate(args.shell, &mut command, "firstink", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
