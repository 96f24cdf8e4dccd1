//! A simulated week for the dashboard. It is kept in memory and has routes of its own, so it never mixes with real records.

mod answer;
mod traffic;

use std::sync::LazyLock;

use axum::extract::{Path, RawQuery};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use firstink_analysis::Slos;
use firstink_analysis::dashboard::{InMemory, Question, Reply};
use jiff::Timestamp;
use serde_json::json;
use tokio::task::spawn_blocking;

/// The week is made when it is first asked for.
static WEEK: LazyLock<Week> = LazyLock::new(Week::ending_now);

struct Week {
    /// The week's clock stands still at this time, so that the last hour is never empty.
    end: Timestamp,
    slos: Slos,
    records: InMemory,
}

pub fn router() -> Router {
    Router::new().route("/demo/week/{route}", get(figures))
}

async fn figures(Path(route): Path<String>, RawQuery(parameters): RawQuery) -> Response {
    let answer = move || WEEK.answer(&route, &parameters.unwrap_or_default());
    match spawn_blocking(answer).await {
        Ok(Ok(reply)) => Json(reply).into_response(),
        Ok(Err(cause)) => (StatusCode::BAD_REQUEST, Json(json!({"error": cause}))).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

impl Week {
    fn ending_now() -> Self {
        let end = Timestamp::now();
        let slos = json!({
            "chat": {"metric": "wait_ms", "threshold_ms": 3000, "target": 0.95, "window": "7d"},
            "search": {"metric": "wait_ms", "threshold_ms": 2000, "target": 0.9, "window": "7d"},
        });
        Self {
            end,
            slos: serde_json::from_value(slos).expect("these SLOs are valid"),
            records: InMemory::of(traffic::week_until(end.as_millisecond() as f64)),
        }
    }

    fn answer(&self, route: &str, parameters: &str) -> Result<Reply, String> {
        let question =
            Question::parse(parameters, self.end, &self.slos).map_err(|error| error.to_string())?;
        self.records
            .answer(route, &question)
            .map_err(|error| error.to_string())
    }
}
