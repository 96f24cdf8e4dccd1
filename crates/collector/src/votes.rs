//! `/app/votes`: the lab's voters send their votes, and whoever may read gets them. It is no part of the public interface.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use firstink_formats::Vote;
use tokio::task::spawn_blocking;

use crate::ingest::address;
use crate::{Refusal, Shared};

pub async fn take(State(collector): Shared, request: Request) -> Result<StatusCode, Refusal> {
    let sender = address(&request, collector.config.proxies);
    let (vote, _room) = collector.pages.read(request, sender, parse).await?;
    collector.pages.admit(sender, 1)?;
    let text = serde_json::to_string(&vote).map_err(Refusal::bad_request)?;
    let adding = spawn_blocking(move || collector.store.add_vote(&vote.id, &text));
    let result = adding.await.map_err(Refusal::unavailable)?;
    if !result.map_err(Refusal::unavailable)? {
        let cause = "the store has no room for more votes; drop its table `votes`";
        return Err(Refusal(StatusCode::INSUFFICIENT_STORAGE, cause.into()));
    }
    Ok(StatusCode::NO_CONTENT)
}

fn parse(body: &[u8]) -> Result<Vote, Refusal> {
    let refusal = |cause| Refusal::bad_request(format!("this is no vote: {cause}"));
    let vote: Vote = serde_json::from_slice(body).map_err(|error| refusal(error.to_string()))?;
    vote.check().map_err(refusal)?;
    Ok(vote)
}

/// From the earliest on.
pub async fn list(State(collector): Shared) -> Result<Json<Vec<Vote>>, Refusal> {
    let reading = spawn_blocking(move || collector.store.votes());
    let result = reading.await.map_err(Refusal::unavailable)?;
    let mut votes: Vec<Vote> = Vec::new();
    for text in result.map_err(Refusal::unavailable)? {
        votes.push(serde_json::from_str(&text).map_err(Refusal::unavailable)?);
    }
    votes.sort_by(|a, b| a.time.cmp(&b.time));
    Ok(Json(votes))
}
