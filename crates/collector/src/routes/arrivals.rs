//! The middleware that counts each batch and what became of it.

use axum::extract::{Request, State};
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::Response;
use firstink_analysis::dashboard::Reception;

use super::access::UNLISTED_ORIGIN;
use crate::arrivals::Unreadable;
use crate::error::ErrorMessage;
use crate::otlp::GRPC_EXPORT_PATH;
use crate::state::Shared;

/// An origin or a cause is cut to this length, because a sender can make either as long as it likes.
const MAX_TEXT_BYTES: usize = 300;

/// The routes that take records.
const ROUTES: [&str; 4] = ["/v1/beacon", "/v1/records", "/v1/traces", GRPC_EXPORT_PATH];

/// This layer must wrap all access checks, so that it sees their refusals too.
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
    if let Some(ErrorMessage(cause)) = response.extensions().get() {
        collector
            .health
            .count_refused_batch(response.status(), cause);
        if cause == UNLISTED_ORIGIN {
            add(Reception::UnlistedOrigin, 1);
        } else {
            add(Reception::Refused(shortened(cause)), 1);
        }
    } else if response.status().is_success() && !is_preflight {
        collector.health.count_accepted_batch();
        add(Reception::Accepted, 1);
    }
    if let Some(Unreadable { count, cause }) = response.extensions().get() {
        add(Reception::Unreadable(shortened(cause)), *count);
    }
    response
}

fn shortened(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}
