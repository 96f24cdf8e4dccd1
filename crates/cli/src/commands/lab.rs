use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use firstink_assets::{ANALYST, APP};

use crate::folder;

/// Tells the app that no collector is behind it. It also marks a page as one that we may replace.
const STATIC_PAGE: &str = "<html data-firstink-static";

/// Write the lab as a static site
#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to. Any web server can host it, under any path
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let index = args.out.join("index.html");
    if let Ok(page) = fs::read(&index) {
        ensure!(
            String::from_utf8_lossy(&page).contains(STATIC_PAGE),
            "{} is there and is not the lab's; name another folder",
            index.display()
        );
    }
    // The page goes last, so that a site that is being served never names a file that it lacks.
    let (pages, parts): (Vec<_>, Vec<_>) = APP
        .iter()
        .chain(ANALYST)
        .partition(|file| file.path == "index.html");
    for file in parts {
        folder::write_one(&args.out.join(file.path), file.bytes)?;
    }
    for page in pages {
        let html = String::from_utf8_lossy(page.bytes).replacen("<html", STATIC_PAGE, 1);
        folder::write_one(&index, html.as_bytes())?;
    }
    println!(
        "Wrote the lab to {}. Put that folder on any web server.",
        args.out.display()
    );
    Ok(())
}
