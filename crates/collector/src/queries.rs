//! What the commands print with `--format json`, with their flags as parameters.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use firstink_analysis::{
    self as analysis, Budget, Checked, Estimates, Minimum, NotOne, Patience, Query, QueryError,
    Request, Row, SloStanding, Slow, Table, Waterfall, one_request,
};
use firstink_store::Store;
use jiff::Timestamp;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::{Collector, Refusal, Shared};

/// Queries that run at one time, and how long a further one waits for its turn.
pub const AT_ONCE: usize = 2;
const PATIENCE: Duration = Duration::from_secs(15);

/// The groups of one query may take this much memory.
pub const QUERY_BYTES: usize = 150_000_000;

pub async fn report(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<Row>>, Refusal> {
    let query = parse(&collector, pairs(text))?;
    analyse(collector, move |table| analysis::report(&query, table)).await
}

pub async fn patience(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<Patience>>, Refusal> {
    let query = parse(&collector, pairs(text))?;
    analyse(collector, move |table| analysis::patience(&query, table)).await
}

pub async fn slowest(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<Slow>>, Refusal> {
    let query = parse(&collector, pairs(text))?;
    analyse(collector, move |table| analysis::slowest(&query, table)).await
}

pub async fn diagnosis(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Response, Refusal> {
    let mut pairs = pairs(text);
    if let Some(id) = take(&mut pairs, "request").pop() {
        return Ok(request(State(collector), Path(id)).await?.into_response());
    }
    let query = parse(&collector, pairs)?;
    let diagnosis = analyse(collector, move |table| analysis::diagnose(&query, table));
    Ok(diagnosis.await?.into_response())
}

pub async fn check(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<Checked>>, Refusal> {
    let mut pairs = pairs(text);
    let budgets: Result<Vec<Budget>, _> = take(&mut pairs, "budget")
        .iter()
        .map(|text| text.parse())
        .collect();
    let budgets =
        Some(budgets.map_err(Refusal::bad_request)?).filter(|budgets| !budgets.is_empty());
    let budgets = budgets.ok_or_else(|| {
        Refusal::bad_request("give a budget, such as budget=first_paint_ms:p95<=800")
    })?;
    let min_n = take(&mut pairs, "min-n")
        .pop()
        .map(|text| text.parse())
        .transpose();
    let min_n = min_n.map_err(|_| Refusal::bad_request("min-n must be a whole number"))?;
    let min_seen = take(&mut pairs, "min-seen").pop();
    let min_seen = min_seen.as_deref().map(Minimum::parse_share).transpose();
    let minimum = Minimum {
        n: min_n,
        seen: min_seen.map_err(Refusal::bad_request)?,
    };
    let query = parse(&collector, pairs)?;
    analyse(collector, move |table| {
        let check = |budget: &Budget| budget.check(&query, table, minimum);
        budgets.iter().map(check).collect()
    })
    .await
}

pub async fn slos(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<SloStanding>>, Refusal> {
    let query = parse(&collector, pairs(text))?;
    analyse(collector, move |table| {
        analysis::slo_standings(&query, table)
    })
    .await
}

pub async fn estimate(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Estimates>, Refusal> {
    let query = parse(&collector, pairs(text))?;
    analyse(collector, move |table| analysis::estimate(&query, table)).await
}

pub async fn request(
    State(collector): Shared,
    Path(id): Path<String>,
) -> Result<Json<Waterfall>, Refusal> {
    Ok(Json(Waterfall::of(&find_request(collector, id).await?)))
}

pub async fn find_request(collector: Arc<Collector>, id: String) -> Result<Request, Refusal> {
    let find = move |store: &Store, _| Ok(one_request(store.requests_around(&id)?, &id));
    match run(collector, find).await? {
        Ok(request) => Ok(request),
        Err(error @ NotOne::Unknown) => Err(Refusal(StatusCode::NOT_FOUND, error.to_string())),
        Err(error) => Err(Refusal(StatusCode::CONFLICT, error.to_string())),
    }
}

type Pairs = Vec<(String, String)>;

pub fn pairs(text: Option<String>) -> Pairs {
    form_urlencoded::parse(text.unwrap_or_default().as_bytes())
        .into_owned()
        .collect()
}

/// Takes out the values of a parameter that only one route has.
fn take(pairs: &mut Pairs, name: &str) -> Vec<String> {
    pairs
        .extract_if(.., |(other, _)| other.replace('_', "-") == name)
        .map(|(_, value)| value)
        .collect()
}

pub fn parse(collector: &Collector, pairs: Pairs) -> Result<Query, Refusal> {
    Ok(Query::parse(pairs, Timestamp::now())
        .map_err(Refusal::bad_request)?
        .with_slos(&collector.config.slo))
}

/// Runs an analysis on the store's joined rows.
pub async fn analyse<T: Send + 'static>(
    collector: Arc<Collector>,
    analysis: impl FnOnce(&dyn Table) -> Result<T, QueryError> + Send + 'static,
) -> Result<Json<T>, Refusal> {
    let work = |store: &Store, cancel| analysis(&*store.table_until(cancel)?);
    Ok(Json(run(collector, work).await?))
}

/// Runs work on the store off the threads that serve requests. Its token is cancelled if the client leaves.
pub async fn run<T: Send + 'static>(
    collector: Arc<Collector>,
    work: impl FnOnce(&Store, CancellationToken) -> Result<T, QueryError> + Send + 'static,
) -> Result<T, Refusal> {
    let _timer = collector.health.query_seconds.start_timer();
    let slot = timeout(PATIENCE, collector.query_slots.clone().acquire_owned()).await;
    let slot = slot.map_err(|_| Refusal::overloaded("other queries are still running"))?;
    let cancel = CancellationToken::new();
    // The server drops this future when the connection closes.
    let _cancel_on_drop = cancel.clone().drop_guard();
    let result = spawn_blocking(move || {
        // The slot is held until the work has stopped.
        let _slot = slot;
        work(&collector.store, cancel)
    });
    Ok(result.await.map_err(Refusal::unavailable)??)
}
