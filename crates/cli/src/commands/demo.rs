use anyhow::{Context, Result};
use firstink_demo::Upstream;
use firstink_store::Store;

use super::Database;
use crate::server;

/// The variable that holds the upstream's key, unless `--key-env` names another.
const KEY_VARIABLE: &str = "MODEL_ACCESS_KEY";

/// Run the lab and a chat that measures itself, with nothing to set up
#[derive(clap::Args)]
pub struct Args {
    /// A loopback address [default: 127.0.0.1:4747, or a free port if that one is taken]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    #[command(flatten)]
    db: Database,
    /// Also offer a real model: the base URL of an OpenAI-compatible API
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// The upstream's model [default: the only one that it lists]
    #[arg(long, value_name = "NAME", requires = "upstream")]
    model: Option<String>,
    /// The environment variable that holds the upstream's key [default: MODEL_ACCESS_KEY, if set]
    #[arg(long, value_name = "NAME", requires = "upstream")]
    key_env: Option<String>,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<()> {
    let listener = match &args.listen {
        Some(address) => server::bind(address)?,
        None => server::bind(server::DEFAULT_ADDRESS).or_else(|_| server::bind("127.0.0.1:0"))?,
    };
    let upstream = match &args.upstream {
        Some(url) => Some(Upstream::connect(url, key(args.key_env)?.as_deref(), args.model).await?),
        None => None,
    };
    let store = Store::create(&args.db.path)?;
    println!("Open http://{}", listener.local_addr()?);
    match &upstream {
        Some(upstream) => println!("Answers come from {}.", upstream.model()),
        None => println!("Answers are simulated; --upstream URL adds a real model."),
    }
    println!("Records go to {}; `firstink report` sums them up. Ctrl-C stops.", args.db.path.display());
    server::serve(listener, firstink_collector::router(store, firstink_demo::router(upstream))).await
}

fn key(variable: Option<String>) -> Result<Option<String>> {
    let read = |name: &str| std::env::var(name).ok().filter(|key| !key.is_empty());
    match variable {
        // The name is not repeated, in case somebody gave the key itself.
        Some(name) => read(&name).map(Some).context("the environment variable that --key-env names is not set"),
        None => Ok(read(KEY_VARIABLE)),
    }
}
