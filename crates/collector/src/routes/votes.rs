//! `/app/votes`: the lab's voters send their votes, and whoever may read gets them. It is no part of
//! the public interface.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use firstink_formats::Vote;
use tokio::task::spawn_blocking;

use crate::error::ApiError;
use crate::ingest::sender_address;
use crate::state::Shared;

pub async fn add(State(collector): Shared, request: Request) -> Result<StatusCode, ApiError> {
    let sender = sender_address(&request, collector.config.proxies);
    let (vote, _reservation) = collector.pages.read(request, sender, parse).await?;
    collector.pages.admit(sender, 1)?;
    let text = serde_json::to_string(&vote).map_err(ApiError::bad_request)?;
    let adding = spawn_blocking(move || collector.store.add_vote(&vote.id, &text));
    let result = adding.await.map_err(ApiError::unavailable)?;
    let has_room = result.map_err(ApiError::unavailable)?;
    if !has_room {
        let cause = "the store has no room for more votes; drop its table `votes`";
        return Err(ApiError::new(
            StatusCode::INSUFFICIENT_STORAGE,
            cause.into(),
        ));
    }
    Ok(StatusCode::NO_CONTENT)
}

fn parse(body: &[u8]) -> Result<Vote, ApiError> {
    let invalid = |cause| ApiError::bad_request(format!("this is no vote: {cause}"));
    let vote: Vote = serde_json::from_slice(body).map_err(|error| invalid(error.to_string()))?;
    vote.check().map_err(invalid)?;
    Ok(vote)
}

/// Lists the votes, the earliest first.
pub async fn list(State(collector): Shared) -> Result<Json<Vec<Vote>>, ApiError> {
    let reading = spawn_blocking(move || collector.store.votes());
    let result = reading.await.map_err(ApiError::unavailable)?;
    let mut votes: Vec<Vote> = Vec::new();
    for text in result.map_err(ApiError::unavailable)? {
        votes.push(serde_json::from_str(&text).map_err(ApiError::unavailable)?);
    }
    votes.sort_by(|a, b| a.time.cmp(&b.time));
    Ok(Json(votes))
}
