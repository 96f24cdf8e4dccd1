//! The query routes. Each returns what its command prints with `--format json`, and takes that
//! command's flags as parameters.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use firstink_analysis::{
    self as analysis, Budget, BudgetResult, Estimates, Minimum, Patience, Query, QueryError,
    Request, RequestLookupError, Row, SloStanding, SlowRequest, Table, Waterfall, one_request,
};
use firstink_store::Store;
use jiff::Timestamp;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::error::ApiError;
use crate::state::{Collector, Shared};

/// How long a query waits for a slot while others run.
const SLOT_TIMEOUT: Duration = Duration::from_secs(15);

pub async fn report(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<Row>>, ApiError> {
    let query = parse(&collector, pairs(text))?;
    analyse(collector, move |table| analysis::report(&query, table)).await
}

pub async fn patience(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<Patience>>, ApiError> {
    let query = parse(&collector, pairs(text))?;
    analyse(collector, move |table| analysis::patience(&query, table)).await
}

pub async fn slowest(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<SlowRequest>>, ApiError> {
    let query = parse(&collector, pairs(text))?;
    analyse(collector, move |table| analysis::slowest(&query, table)).await
}

pub async fn diagnosis(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Response, ApiError> {
    let mut pairs = pairs(text);
    if let Some(id) = take_values(&mut pairs, "request").pop() {
        return Ok(request(State(collector), Path(id)).await?.into_response());
    }
    let query = parse(&collector, pairs)?;
    let diagnosis = analyse(collector, move |table| analysis::diagnose(&query, table));
    Ok(diagnosis.await?.into_response())
}

pub async fn check(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<BudgetResult>>, ApiError> {
    let mut pairs = pairs(text);
    let budgets = take_budgets(&mut pairs)?;
    let minimum = take_minimum(&mut pairs)?;
    let query = parse(&collector, pairs)?;
    analyse(collector, move |table| {
        let check = |budget: &Budget| budget.check(&query, table, minimum);
        budgets.iter().map(check).collect()
    })
    .await
}

fn take_budgets(pairs: &mut Pairs) -> Result<Vec<Budget>, ApiError> {
    let mut budgets = Vec::new();
    for text in take_values(pairs, "budget") {
        budgets.push(text.parse().map_err(ApiError::bad_request)?);
    }
    if budgets.is_empty() {
        return Err(ApiError::bad_request(
            "give a budget, such as budget=first_paint_ms:p95<=800",
        ));
    }
    Ok(budgets)
}

fn take_minimum(pairs: &mut Pairs) -> Result<Minimum, ApiError> {
    let mut minimum = Minimum {
        n: None,
        seen: None,
    };
    if let Some(text) = take_values(pairs, "min-n").pop() {
        let not_whole = |_| ApiError::bad_request("min-n must be a whole number");
        minimum.n = Some(text.parse().map_err(not_whole)?);
    }
    if let Some(text) = take_values(pairs, "min-seen").pop() {
        minimum.seen = Some(Minimum::parse_share(&text).map_err(ApiError::bad_request)?);
    }
    Ok(minimum)
}

pub async fn slos(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<SloStanding>>, ApiError> {
    let query = parse(&collector, pairs(text))?;
    analyse(collector, move |table| {
        analysis::slo_standings(&query, table)
    })
    .await
}

pub async fn estimate(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Estimates>, ApiError> {
    let query = parse(&collector, pairs(text))?;
    analyse(collector, move |table| analysis::estimate(&query, table)).await
}

pub async fn request(
    State(collector): Shared,
    Path(id): Path<String>,
) -> Result<Json<Waterfall>, ApiError> {
    Ok(Json(Waterfall::of(&find_request(collector, id).await?)))
}

pub async fn find_request(collector: Arc<Collector>, id: String) -> Result<Request, ApiError> {
    let find = move |store: &Store, _| Ok(one_request(store.requests_around(&id)?, &id));
    match run(collector, find).await? {
        Ok(request) => Ok(request),
        Err(error @ RequestLookupError::Unknown) => {
            Err(ApiError::new(StatusCode::NOT_FOUND, error.to_string()))
        }
        Err(error) => Err(ApiError::new(StatusCode::CONFLICT, error.to_string())),
    }
}

type Pairs = Vec<(String, String)>;

pub fn pairs(text: Option<String>) -> Pairs {
    form_urlencoded::parse(text.unwrap_or_default().as_bytes())
        .into_owned()
        .collect()
}

/// Takes out the values of a parameter that only one route has.
fn take_values(pairs: &mut Pairs, name: &str) -> Vec<String> {
    pairs
        .extract_if(.., |(other, _)| other.replace('_', "-") == name)
        .map(|(_, value)| value)
        .collect()
}

pub fn parse(collector: &Collector, pairs: Pairs) -> Result<Query, ApiError> {
    Ok(Query::parse(pairs, Timestamp::now())
        .map_err(ApiError::bad_request)?
        .with_slos(&collector.config.slo))
}

/// Runs an analysis on the store's joined rows.
pub async fn analyse<T: Send + 'static>(
    collector: Arc<Collector>,
    analysis: impl FnOnce(&dyn Table) -> Result<T, QueryError> + Send + 'static,
) -> Result<Json<T>, ApiError> {
    let work = |store: &Store, cancel| analysis(&*store.table_until(cancel)?);
    Ok(Json(run(collector, work).await?))
}

/// Runs work on the store off the threads that serve requests. Its token is cancelled if the client leaves.
pub async fn run<T: Send + 'static>(
    collector: Arc<Collector>,
    work: impl FnOnce(&Store, CancellationToken) -> Result<T, QueryError> + Send + 'static,
) -> Result<T, ApiError> {
    let _timer = collector.health.query_seconds.start_timer();
    let slot = timeout(SLOT_TIMEOUT, collector.query_slots.clone().acquire_owned()).await;
    let slot = slot.map_err(|_| ApiError::overloaded("other queries are still running"))?;
    let cancel = CancellationToken::new();
    // The server drops this future when the connection closes.
    let _cancel_on_drop = cancel.clone().drop_guard();
    let result = spawn_blocking(move || {
        // The slot is held until the work has stopped.
        let _slot = slot;
        work(&collector.store, cancel)
    });
    Ok(result.await.map_err(ApiError::unavailable)??)
}
