use std::slice;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use firstink_analysis::parse_duration;
use firstink_core::{CustomDialect, Field, Record, Role};
use firstink_edge::Settings;
use firstink_net::{Outbox, Shutdown};
use serde_json::{Map, Value};

use super::{base_url, collector};
use crate::server;

/// How long the last records get to reach the collector.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);

/// Run a reverse proxy that times the model streams passing through it
///
/// If the collector needs a write token, put it in FIRSTINK_WRITE_TOKEN.
#[derive(clap::Args)]
pub struct Args {
    /// The address; port 0 picks a free one
    #[arg(
        long,
        value_name = "ADDR",
        env = "FIRSTINK_EDGE_LISTEN",
        default_value = "127.0.0.1:4748"
    )]
    listen: String,
    /// An address for the edge's own /healthz, /readyz and /metrics, which have no access control
    #[arg(long, value_name = "ADDR", env = "FIRSTINK_EDGE_HEALTH_LISTEN")]
    health_listen: Option<String>,
    /// The one server that requests go to. A path in it is put before each request's
    #[arg(
        long,
        value_name = "URL",
        env = "FIRSTINK_UPSTREAM",
        hide_env_values = true
    )]
    upstream: String,
    /// Where records go
    #[arg(
        long,
        value_name = "URL",
        env = "FIRSTINK_COLLECTOR",
        hide_env_values = true,
        default_value = "http://127.0.0.1:4747"
    )]
    collector: String,
    /// This edge's name in records and waterfalls. Edges in one chain need different names
    #[arg(long, value_name = "NAME", env = "FIRSTINK_HOP", default_value = "edge", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    hop: String,
    /// A label for every record, such as region=eu or tags.pool=a. May be repeated
    #[arg(long, value_name = "LABEL=VALUE", value_parser = parse_pair)]
    label: Vec<(String, String)>,
    /// Also measure paths that contain this, whatever they answer. May be repeated
    #[arg(long = "match", value_name = "TEXT")]
    matches: Vec<String>,
    /// Describes your own events, as the kit's data-dialect does, such as '{"content":"data.text"}'
    #[arg(long, value_name = "JSON", env = "FIRSTINK_DIALECT")]
    dialect: Option<String>,
    /// Put the kit into HTML pages, and relay its beacons
    #[arg(long)]
    inject: bool,
    /// A data- attribute for the kit's tag, such as surface=chat or transports=xhr. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_pair, requires = "inject")]
    kit_option: Vec<(String, String)>,
    /// The Host header that the upstream gets [default: client for an http upstream, upstream for https]
    #[arg(long, value_name = "WHOSE", value_parser = ["client", "upstream"])]
    host_header: Option<String>,
    /// The longest silence of the upstream, before its headers or in its body
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_duration)]
    timeout: Duration,
    /// How long open streams get to finish after SIGTERM or Ctrl-C
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = parse_duration)]
    drain: Duration,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result<()> {
    let mut settings = Settings::new(base_url("--upstream", &args.upstream)?, &args.hop);
    for (name, value) in &args.label {
        set_label(&mut settings.labels, name, value)?;
    }
    if let Some(whose) = &args.host_header {
        settings.keeps_host = whose == "client";
    }
    if let Some(address) = &args.health_listen {
        settings.health_listener = Some(server::bind_for("--health-listen", address)?);
    }
    settings.matches = args.matches;
    settings.timeout = args.timeout;
    let mut kit_options = args.kit_option;
    if let Some(description) = args.dialect {
        settings.dialect = Some(custom_dialect(&description).context("--dialect")?);
        if kit_options.iter().all(|(name, _)| name != "dialect") {
            kit_options.push(("dialect".into(), description));
        }
    }
    if args.inject {
        settings.inject = Some(kit_options);
    }
    let collector = collector(&args.collector)?;
    let listener = server::bind(&args.listen)?;
    let stop_signal = server::stop_signal()?;
    let outbox = Outbox::start(collector.clone());
    let shutdown = Shutdown::default();
    let address = listener.local_addr()?;
    let upstream = settings.upstream.to_string();
    firstink_edge::start(
        listener,
        settings,
        collector,
        outbox.clone(),
        shutdown.clone(),
    )
    .context("cannot start the edge")?;
    println!("firstink's edge is at http://{address}, in front of {upstream}");
    tracing::info!(%address, hop = args.hop, version = env!("CARGO_PKG_VERSION"), "the edge has started");

    stop_signal.await;
    tracing::info!(
        "the edge takes no new connections and waits for open ones; a second signal cuts them"
    );
    let cut = tokio::select! {
        cut = shutdown.drain(args.drain) => cut,
        () = server::stop_signal()? => shutdown.drain(Duration::ZERO).await,
    };
    let unsent = outbox.flush(FLUSH_TIMEOUT).await;
    tracing::info!(cut, unsent, "the edge has stopped");
    Ok(())
}

fn custom_dialect(description: &str) -> Result<CustomDialect> {
    let members: Map<String, Value> = serde_json::from_str(description)
        .context(r#"write a JSON object such as {"content":"data.text"}"#)?;
    let mut dialect = CustomDialect::default();
    for (key, value) in &members {
        let places = match value {
            Value::Array(places) => places.as_slice(),
            place => slice::from_ref(place),
        };
        for place in places {
            let place = place
                .as_str()
                .with_context(|| format!("`{key}` must be a text, or a list of texts"))?;
            ensure!(
                dialect.describe(key, place),
                "`{key}` is no key of a dialect, such as content, reasoning, end or error"
            );
        }
    }
    Ok(dialect)
}

fn parse_pair(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("write NAME=VALUE")?;
    let is_plain = !name.is_empty()
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    ensure!(
        is_plain,
        "a name has only letters, digits, `-`, `_` and `.`"
    );
    Ok((name.into(), value.into()))
}

fn set_label(labels: &mut Record, name: &str, value: &str) -> Result<()> {
    if let Some(tag) = name.strip_prefix("tags.") {
        labels.set_entry(Field::Tags, tag, value);
        return Ok(());
    }
    let Some(field) = Field::with_role(Role::AppLabel).find(|field| field.name() == name) else {
        let names: Vec<_> = Field::with_role(Role::AppLabel).map(Field::name).collect();
        bail!(
            "--label {name}: use tags.NAME or one of {}",
            names.join(", ")
        );
    };
    labels.set_text(field, value);
    Ok(())
}
