//! Counts what is sent to the collector and what becomes of it, so that the dashboard can say why records are missing.

use std::sync::{Mutex, PoisonError};

use axum::extract::{Request, State};
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::Response;
use firstink_analysis::dashboard::{Arrival, Reception};

use crate::Shared;
use crate::access::UNLISTED_ORIGIN;
use crate::error::Cause;
use crate::metrics::now_ms;

/// Anybody can make up origins, so only the latest kinds are kept, and only so much of each text.
const MAX_KINDS: usize = 60;
const MAX_TEXT_BYTES: usize = 300;

/// The routes that take records.
const ROUTES: [&str; 4] = [
    "/v1/beacon",
    "/v1/records",
    "/v1/traces",
    crate::otlp::grpc::EXPORT_PATH,
];

/// From the latest on.
#[derive(Default)]
pub struct Arrivals(Mutex<Vec<Arrival>>);

/// In the extensions of a response: how many records of its batch could not be read, and why the first could not.
#[derive(Clone)]
pub struct Unreadable {
    pub count: u64,
    pub cause: String,
}

impl Arrivals {
    pub fn list(&self) -> Vec<Arrival> {
        let mut all = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        // Rows must not change places whenever a batch comes.
        all.sort_by(|a, b| {
            (&a.route, &a.origin, &a.reception).cmp(&(&b.route, &b.origin, &b.reception))
        });
        all
    }

    fn add(&self, route: &str, origin: Option<&str>, reception: Reception, count: u64) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |it: &Arrival| {
            it.route == route && it.origin.as_deref() == origin && it.reception == reception
        };
        let earlier = all.iter().position(is_same).map(|index| all.remove(index));
        let arrival = Arrival {
            route: route.into(),
            origin: origin.map(str::to_owned),
            reception,
            count: count + earlier.map_or(0, |it| it.count),
            latest_ms: now_ms(),
        };
        all.insert(0, arrival);
        all.truncate(MAX_KINDS);
    }
}

/// It stands outside of all guards, so that it sees their refusals too.
pub async fn count(State(collector): Shared, request: Request, next: Next) -> Response {
    let route = ROUTES.into_iter().find(|it| *it == request.uri().path());
    let Some(route) = route else {
        return next.run(request).await;
    };
    let is_preflight = request.method() == Method::OPTIONS;
    let origin = request.headers().get(header::ORIGIN);
    let origin = origin.and_then(|it| it.to_str().ok()).map(shortened);
    let response = next.run(request).await;
    let add = |reception, count| {
        collector
            .arrivals
            .add(route, origin.as_deref(), reception, count)
    };
    let cause = response.extensions().get().map(|Cause(cause)| &cause[..]);
    if cause.is_some() || (response.status().is_success() && !is_preflight) {
        collector.health.count_batch(response.status(), cause);
    }
    match response.extensions().get() {
        Some(Cause(cause)) if cause == UNLISTED_ORIGIN => add(Reception::UnlistedOrigin, 1),
        Some(Cause(cause)) => add(Reception::Refused(shortened(cause)), 1),
        None if response.status().is_success() && !is_preflight => add(Reception::Accepted, 1),
        None => {}
    }
    if let Some(Unreadable { count, cause }) = response.extensions().get() {
        add(Reception::Unreadable(shortened(cause)), *count);
    }
    response
}

fn shortened(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}
