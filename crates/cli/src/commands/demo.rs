use std::time::Duration;

use anyhow::{Context, Result, ensure};
use firstink_collector::{Config, Listening, Service, open_store};
use firstink_demo::Upstream;
use firstink_net::{BaseUrl, Collector, Outbox, Shutdown};

use super::{Database, secret};
use crate::server;

/// The variable that holds the upstream's key, unless `--key-env` names another.
const KEY_VARIABLE: &str = "MODEL_ACCESS_KEY";

/// How long each part gets to finish after Ctrl-C.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

/// Run the lab, a chat and its dashboard, with nothing to set up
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
    ensure!(
        server::is_on_loopback(&listener)?,
        "the demo has no access control, so --listen must be on loopback"
    );
    let upstream = match &args.upstream {
        Some(url) => {
            Some(Upstream::connect(url, upstream_key(args.key_env)?.as_deref(), args.model).await?)
        }
        None => None,
    };
    let store = open_store(&args.db.path)?;
    let stop_signal = server::stop_signal()?;
    println!("Open http://{}", listener.local_addr()?);
    match &upstream {
        Some(upstream) => println!("Answers come from {}.", upstream.model()),
        None => println!("Answers are simulated; --upstream URL adds a real model."),
    }
    println!("Records go to {store}; `firstink report` sums them up. Ctrl-C stops.");

    // The browser talks to an edge, and that to the collector and the source of the answers.
    let inner = server::bind("127.0.0.1:0")?;
    let inner_url: BaseUrl = format!("http://{}", inner.local_addr()?).parse()?;
    let collector = Collector::new(inner_url.clone(), None)?;
    let outbox = Outbox::start(collector.clone());
    let collector_shutdown = Shutdown::default();
    let edge_shutdown = Shutdown::default();
    let service = Service::start(store, Config::default(), Listening::OnLoopback);
    let router = service.router(firstink_demo::router(upstream, outbox.clone()));
    server::start(inner, router, &collector_shutdown);
    let settings = firstink_edge::Settings::new(inner_url, "demo");
    firstink_edge::start(
        listener,
        settings,
        collector,
        outbox.clone(),
        edge_shutdown.clone(),
    )?;
    stop_signal.await;
    edge_shutdown.drain(DRAIN_TIMEOUT).await;
    outbox.flush(DRAIN_TIMEOUT).await;
    collector_shutdown.drain(DRAIN_TIMEOUT).await;
    service.stop().await;
    Ok(())
}

fn upstream_key(variable: Option<String>) -> Result<Option<String>> {
    match variable {
        // The name is not repeated, in case somebody gave the key itself.
        Some(name) => secret(&name)
            .map(Some)
            .context("the environment variable that --key-env names is not set"),
        None => Ok(secret(KEY_VARIABLE)),
    }
}
