//! One file for each command, and the arguments that several share.

pub mod backup;
pub mod check;
pub mod completion;
pub mod delete;
pub mod demo;
pub mod diagnose;
pub mod edge;
pub mod estimate;
pub mod export;
pub mod grafana;
pub mod import;
pub mod kit;
pub mod lab;
pub mod patience;
pub mod probe;
mod remote;
pub mod report;
pub mod rules;
pub mod serve;
pub mod slo;
mod source;

use std::path::PathBuf;

use anyhow::Result;
use firstink_analysis::{InvalidQuery, Query, parse_moment};
use firstink_net::{BaseUrl, Collector};
use jiff::Timestamp;

const DEFAULT_DB: &str = "firstink.db";

/// Tokens are never flags, since any user of a machine can list its processes.
const WRITE_TOKEN: &str = "FIRSTINK_WRITE_TOKEN";

const READ_TOKEN: &str = "FIRSTINK_READ_TOKEN";

#[derive(clap::Args)]
pub struct Database {
    /// A SQLite file, or clickhouse://HOST:PORT/DATABASE
    #[arg(long = "db", value_name = "PATH", env = "FIRSTINK_DB", default_value = DEFAULT_DB, hide_env_values = true)]
    pub path: PathBuf,
}

#[derive(clap::Args)]
pub struct Selection {
    /// A numeric field of the record, such as first_paint_ms; or tail_ms, hit_rate, starved_share, turn_ms or turn_steps [default: the latest mark that most records have]
    #[arg(long)]
    metric: Option<String>,
    /// Only requests with this label, such as model=gpt-4o. May be repeated
    #[arg(long = "where", value_name = "LABEL=VALUE")]
    filters: Vec<String>,
    /// Whose records to read: browser, edge, server or probe [default: the outermost present]
    #[arg(long, value_name = "NAME")]
    vantage: Option<String>,
    /// Which edge's, or which log's
    #[arg(long, value_name = "NAME")]
    hop: Option<String>,
    /// Only requests since then: 30m, 24h, 7d, 2026-01-31 (UTC) or 2026-01-31T09:00Z
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Only requests before then
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
}

impl Selection {
    /// `more` are the parameters that only one command has.
    fn parameters(&self, more: &[(&'static str, &[String])]) -> Parameters {
        let given = [
            ("metric", self.metric.as_slice()),
            ("where", &self.filters),
            ("vantage", self.vantage.as_slice()),
            ("hop", self.hop.as_slice()),
            ("since", self.since.as_slice()),
            ("until", self.until.as_slice()),
        ];
        let mut parameters = Parameters::default();
        for (name, values) in given.iter().chain(more) {
            parameters.add(name, *values);
        }
        parameters
    }
}

/// A command's flags as the parameters of a query, which runs either here or in a collector.
#[derive(Default)]
struct Parameters(Vec<(&'static str, String)>);

impl Parameters {
    fn add(&mut self, name: &'static str, values: impl IntoIterator<Item = impl ToString>) {
        for value in values {
            self.0.push((name, value.to_string()));
        }
    }

    fn query(&self) -> Result<Query, InvalidQuery> {
        Query::parse(self.0.clone(), Timestamp::now())
    }
}

fn parse_when(text: &str) -> Result<f64, InvalidQuery> {
    parse_moment(text, Timestamp::now())
}

/// Reads an environment variable. An empty one counts as not set.
fn secret(variable: &str) -> Option<String> {
    std::env::var(variable)
        .ok()
        .filter(|value| !value.is_empty())
}

/// Takes the URL as text, because clap would quote a faulty one with its password.
fn base_url(flag: &str, text: &str) -> Result<BaseUrl> {
    text.parse()
        .map_err(|error| anyhow::anyhow!("{flag}: {error}"))
}

fn collector(url: &str) -> Result<Collector> {
    collector_with_token(url, WRITE_TOKEN)
}

fn collector_with_token(url: &str, variable: &str) -> Result<Collector> {
    // A collector may have several tokens in the same variable. One will do.
    let tokens = secret(variable);
    let token = tokens.as_deref().and_then(|it| it.split(',').next());
    Ok(Collector::new(base_url("--collector", url)?, token)?)
}
