//! What the commands print with `--format json`, with their flags as parameters.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use firstink_analysis::overview::Dashboard;
use firstink_analysis::{NotOne, Query, Row, Waterfall, diagnose, one_request};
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

pub async fn report(State(collector): Shared, RawQuery(parameters): RawQuery) -> Result<Json<Vec<Row>>, Refusal> {
    let query = parse(parameters)?;
    Ok(Json(run(collector, move |store| store.report(&query)).await?))
}

pub async fn diagnosis(State(collector): Shared, RawQuery(parameters): RawQuery) -> Result<Response, Refusal> {
    let pairs = form_urlencoded::parse(parameters.as_deref().unwrap_or_default().as_bytes());
    if let Some(id) = pairs.filter(|(name, _)| name == "request").map(|(_, id)| id.into_owned()).next() {
        return Ok(request(State(collector), Path(id)).await?.into_response());
    }
    let query = parse(parameters)?;
    let diagnosis = run(collector, move |store| Ok(diagnose(&query, &store.requests(&query, usize::MAX)?.0)));
    Ok(Json(diagnosis.await?).into_response())
}

pub async fn request(State(collector): Shared, Path(id): Path<String>) -> Result<Json<Waterfall>, Refusal> {
    match run(collector, move |store| Ok(one_request(store.requests_around(&id)?, &id))).await? {
        Ok(request) => Ok(Json(Waterfall::of(&request))),
        Err(error @ NotOne::Unknown) => Err(Refusal(StatusCode::NOT_FOUND, error.to_string())),
        Err(error) => Err(Refusal(StatusCode::CONFLICT, error.to_string())),
    }
}

pub async fn overview(State(collector): Shared, RawQuery(parameters): RawQuery) -> Result<Json<Dashboard>, Refusal> {
    let query = parse(parameters)?;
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

fn parse(parameters: Option<String>) -> Result<Query, Refusal> {
    Query::parse(form_urlencoded::parse(parameters.unwrap_or_default().as_bytes()), Timestamp::now())
        .map_err(Refusal::bad_request)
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
    result.map_err(Refusal::unavailable)?.map_err(Refusal::unavailable)
}
