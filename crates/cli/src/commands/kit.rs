use std::path::PathBuf;

use anyhow::{Context, Result};
use firstink_assets::{KIT, PACKAGE};

use crate::folder::write;

/// Write the browser kit to a folder, to host it yourself
#[derive(clap::Args)]
pub struct Args {
    /// A folder that your site serves. Each version gets a subfolder of its own
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write the `dist` folder of the npm package instead
    #[arg(long, hide = true)]
    npm: bool,
}

pub fn run(args: Args) -> Result<()> {
    if args.npm {
        return write(PACKAGE, &args.out);
    }
    let loader = KIT
        .iter()
        .find(|file| file.path == "firstink.js")
        .context("the kit has no loader")?;
    // The folder's name depends on all of its files, so that a site may cache it for good.
    let digest = KIT.iter().fold(0, |digest, file| {
        digest ^ u64::from_str_radix(file.hash, 16).unwrap_or(0)
    });
    let folder = format!(
        "firstink-{}-{:08x}",
        env!("CARGO_PKG_VERSION"),
        digest as u32
    );
    write(KIT, &args.out.join(&folder))?;
    eprintln!(
        "Wrote {}. Put this first in your page's <head>, with your own URLs:",
        args.out.join(&folder).display()
    );
    println!(
        "<script src=\"/{folder}/firstink.js\" integrity=\"{}\" crossorigin data-endpoint=\"http://{}\"></script>",
        loader.integrity,
        crate::server::DEFAULT_ADDRESS,
    );
    Ok(())
}
