//! `GET /v1/report`: what `firstink report --format json` prints, with its flags as parameters.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query as UrlQuery, State};
use firstink_analysis::{Dimension, InvalidQuery, Query, Row, parse_since};
use firstink_store::Store;
use jiff::Timestamp;
use serde::Deserialize;

use crate::{Refusal, with_store};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    metric: Option<String>,
    #[serde(default)]
    by: String,
    vantage: Option<String>,
    since: Option<String>,
}

pub async fn run(
    State(store): State<Arc<Store>>,
    parameters: Result<UrlQuery<Parameters>, QueryRejection>,
) -> Result<Json<Vec<Row>>, Refusal> {
    let UrlQuery(parameters) = parameters.map_err(|rejection| Refusal::bad_request(rejection.body_text()))?;
    let (query, since_ms) = parameters.read().map_err(Refusal::bad_request)?;
    Ok(Json(with_store(store, move |store| store.report(query, since_ms)).await?))
}

impl Parameters {
    fn read(self) -> Result<(Query, Option<f64>), InvalidQuery> {
        let metric = self.metric.map(|name| name.parse()).transpose()?.unwrap_or_default();
        let since_ms = self.since.map(|text| parse_since(&text, Timestamp::now())).transpose()?;
        Ok((Query::new(metric, Dimension::parse_list(&self.by)?, self.vantage.as_deref())?, since_ms))
    }
}
