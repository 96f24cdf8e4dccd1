//! What the commands print with `--format json`, with their flags as parameters.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use firstink_analysis::overview::Dashboard;
use firstink_analysis::{
    Budget, Checked, Estimates, NotOne, Query, Row, SloStanding, Waterfall, one_request,
};
use firstink_store::Store;
use jiff::Timestamp;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::{Collector, Refusal, Shared};

/// Queries that run at one time, and how long a further one waits for its turn.
pub const AT_ONCE: usize = 2;
const PATIENCE: Duration = Duration::from_secs(15);

/// The dashboard reads no more than the latest of this many records.
const MAX_SHOWN: usize = 100_000;

pub async fn report(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<Row>>, Refusal> {
    let query = parse(&collector, pairs(text))?;
    Ok(Json(
        run(collector, move |store| store.report(&query)).await?,
    ))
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
    let diagnosis = run(collector, move |store| store.diagnose(&query));
    Ok(Json(diagnosis.await?).into_response())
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
    let query = parse(&collector, pairs)?;
    Ok(Json(
        run(collector, move |store| store.check(&query, &budgets, min_n)).await?,
    ))
}

pub async fn slos(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Vec<SloStanding>>, Refusal> {
    let query = parse(&collector, pairs(text))?;
    Ok(Json(run(collector, move |store| store.slos(&query)).await?))
}

pub async fn estimate(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Estimates>, Refusal> {
    let query = parse(&collector, pairs(text))?;
    run(collector, move |store| store.estimate(&query))
        .await?
        .map(Json)
        .map_err(Refusal::bad_request)
}

pub async fn request(
    State(collector): Shared,
    Path(id): Path<String>,
) -> Result<Json<Waterfall>, Refusal> {
    match run(collector, move |store| {
        Ok(one_request(store.requests_around(&id)?, &id))
    })
    .await?
    {
        Ok(request) => Ok(Json(Waterfall::of(&request))),
        Err(error @ NotOne::Unknown) => Err(Refusal(StatusCode::NOT_FOUND, error.to_string())),
        Err(error) => Err(Refusal(StatusCode::CONFLICT, error.to_string())),
    }
}

pub async fn overview(
    State(collector): Shared,
    RawQuery(text): RawQuery,
) -> Result<Json<Dashboard>, Refusal> {
    let query = parse(&collector, pairs(text))?;
    let dashboard = run(collector, move |store| {
        let (requests, is_whole) = store.requests(&query, MAX_SHOWN)?;
        let overview = firstink_analysis::overview::overview(&query, &requests);
        Ok(Dashboard {
            has_records: overview.is_some() || !store.is_empty()?,
            cut_to: (!is_whole).then_some(MAX_SHOWN),
            overview,
        })
    });
    Ok(Json(dashboard.await?))
}

type Pairs = Vec<(String, String)>;

fn pairs(text: Option<String>) -> Pairs {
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

fn parse(collector: &Collector, pairs: Pairs) -> Result<Query, Refusal> {
    Ok(Query::parse(pairs, Timestamp::now())
        .map_err(Refusal::bad_request)?
        .with_slos(&collector.config.slo))
}

/// Runs work on the store off the threads that serve requests.
async fn run<T: Send + 'static>(
    collector: Arc<Collector>,
    work: impl FnOnce(&Store) -> Result<T, firstink_store::Error> + Send + 'static,
) -> Result<T, Refusal> {
    let slot = timeout(PATIENCE, collector.query_slots.clone().acquire_owned()).await;
    let slot = slot.map_err(|_| Refusal::overloaded("other queries are still running"))?;
    // The slot goes with the work, which runs on even if the client leaves.
    let result = spawn_blocking(move || (work(&collector.store), slot).0).await;
    result
        .map_err(Refusal::unavailable)?
        .map_err(Refusal::unavailable)
}
