//! The routes under `/app` from which the dashboard's pages get their figures. They are no part of the
//! public interface.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::routing::get;
use axum::{Json, Router};
use firstink_analysis::Table;
use firstink_analysis::dashboard::{Question, ROUTES, Reply, RequestDetail, Shortlist, answer};
use jiff::Timestamp;

use super::queries::{analyse, find_request};
use crate::error::ApiError;
use crate::state::{Collector, Shared};

pub fn router() -> Router<Arc<Collector>> {
    let mut router = Router::new()
        .route("/app/request", get(request))
        .route("/app/timings", get(timings))
        .route("/app/arrivals", get(arrivals));
    for route in ROUTES {
        let handler = move |collector, parameters| figures(route, collector, parameters);
        router = router.route(&format!("/app/{route}"), get(handler));
    }
    router
}

async fn figures(
    route: &'static str,
    State(collector): Shared,
    parameters: RawQuery,
) -> Result<Json<Reply>, ApiError> {
    let question = parse(&collector, parameters)?;
    analyse(collector, move |table| answer(route, &question, table)).await
}

async fn request(State(collector): Shared, parameters: RawQuery) -> Result<Json<Reply>, ApiError> {
    let id = parse(&collector, parameters)?.request_id().to_owned();
    let request = find_request(collector.clone(), id).await?;
    let mut detail = RequestDetail::of(&request);
    if let Some(viewer) = &collector.config.traces.viewer {
        detail.trace_url = viewer.url_for(&request);
    }
    Ok(Json(Reply::of(Some(detail))))
}

async fn timings(State(collector): Shared, parameters: RawQuery) -> Result<Json<Reply>, ApiError> {
    let question = parse(&collector, parameters)?;
    let choose = move |table: &dyn Table| Shortlist::of(&question, table);
    let Json(Shortlist { ids, mut timings }) = analyse(collector.clone(), choose).await?;
    for (reason, id) in ids {
        timings.add(&find_request(collector.clone(), id).await?, Some(reason));
    }
    Ok(Json(Reply::of(Some(timings))))
}

async fn arrivals(State(collector): Shared) -> Json<Reply> {
    Json(Reply::of(Some(collector.arrivals.list())))
}

fn parse(collector: &Collector, RawQuery(parameters): RawQuery) -> Result<Question, ApiError> {
    let parameters = parameters.unwrap_or_default();
    Question::parse(&parameters, Timestamp::now(), &collector.config.slo)
        .map_err(ApiError::bad_request)
}
