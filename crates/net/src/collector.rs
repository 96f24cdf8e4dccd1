//! A client that sends records to a collector, and queries it.

use std::error::Error;
use std::io;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use crate::base_url::BaseUrl;
use crate::client::{Client, client};
use crate::error::causes;

const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
const RATE_LIMIT_PAUSE: Duration = Duration::from_secs(1);

/// A collector's own rate limit admits any batch within ten seconds. A limit that lasts is an error.
const MAX_RATE_LIMIT_RETRIES: usize = 60;

const MAX_REPLY_BYTES: usize = 1 << 20;

/// What the collector did with a batch.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Receipt {
    /// The number of records that were new.
    pub stored: usize,
    /// The number of records that the collector had already.
    pub duplicates: usize,
    /// The records that the collector did not accept.
    pub rejected: Vec<Rejected>,
}

impl Receipt {
    fn all_rejected(count: usize, error: &str) -> Self {
        let rejected = (0..count).map(|index| Rejected {
            index,
            error: error.into(),
        });
        Self {
            rejected: rejected.collect(),
            ..Self::default()
        }
    }

    /// Adds the receipt for the part of the batch that begins at the index `start`.
    fn add_part(&mut self, part: Self, start: usize) {
        self.stored += part.stored;
        self.duplicates += part.duplicates;
        for mut rejected in part.rejected {
            rejected.index += start;
            self.rejected.push(rejected);
        }
    }
}

/// A record that the collector did not accept.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rejected {
    /// The record's place in the batch, counted from 0.
    pub index: usize,
    /// Why the record was rejected.
    pub error: String,
}

/// Why a batch was not stored, or a query not answered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// No reply came.
    #[error("the collector did not answer ({0})")]
    Unreachable(String),
    /// The collector answered with this status and this message.
    #[error("the collector answered {0}: {1}")]
    Refused(StatusCode, String),
}

/// A client for one collector.
#[derive(Clone)]
pub struct Collector {
    url: BaseUrl,
    authorization: Option<HeaderValue>,
    client: Client<Full<Bytes>>,
}

impl Collector {
    /// `token` is one of the collector's write tokens, or for [`Self::get`] one of its read tokens.
    pub fn new(url: BaseUrl, token: Option<&str>) -> io::Result<Self> {
        let authorization = token.map(bearer).transpose()?;
        Ok(Self {
            client: client(&url)?,
            url,
            authorization,
        })
    }

    /// Sends records, each as JSON, in as many parts as the collector's limits call for.
    pub async fn send(&self, records: &[String]) -> Result<Receipt, SendError> {
        let mut total = Receipt::default();
        let mut start = 0;
        let mut part_size = records.len();
        while start < records.len() {
            let end = records.len().min(start + part_size);
            let part = &records[start..end];
            let receipt = match retry_while_limited(|| self.send_part(part), RATE_LIMIT_PAUSE).await
            {
                Ok(receipt) => receipt,
                Err(SendError::Refused(StatusCode::PAYLOAD_TOO_LARGE, _)) if part.len() > 1 => {
                    part_size = part.len() / 2;
                    continue;
                }
                // The fault is in the records, so a retry is no use.
                Err(SendError::Refused(
                    StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE,
                    error,
                )) => Receipt::all_rejected(part.len(), &error),
                Err(error) => return Err(error),
            };
            total.add_part(receipt, start);
            start = end;
        }
        Ok(total)
    }

    async fn send_part(&self, records: &[String]) -> Result<Receipt, SendError> {
        let body = format!("[{}]", records.join(","));
        let reply = self
            .post("/v1/records", HeaderMap::new(), body.into())
            .await?;
        if reply.status().is_success()
            && let Ok(receipt) = serde_json::from_slice(reply.body())
        {
            return Ok(receipt);
        }
        Err(refusal(reply.status(), reply.body()))
    }

    /// Returns the body of a reply with the status 200. A query may take long, so there is no timeout.
    pub async fn get(&self, path: &str) -> Result<Incoming, SendError> {
        let unreachable = |error: &dyn Error| SendError::Unreachable(causes(error));
        let mut request = Request::new(Full::default());
        *request.uri_mut() = self.url.join(path).map_err(|error| unreachable(&error))?;
        if let Some(value) = self.authorization.clone() {
            request.headers_mut().insert(header::AUTHORIZATION, value);
        }
        let reply = self.client.request(request).await;
        let (head, body) = reply.map_err(|error| unreachable(&error))?.into_parts();
        let content_type = head.headers.get(header::CONTENT_TYPE);
        // A proxy's page for signing in may have the status 200 too.
        let is_json =
            content_type.is_some_and(|value| value.as_bytes().starts_with(b"application/json"));
        if head.status == StatusCode::OK && is_json {
            return Ok(body);
        }
        let body = Limited::new(body, MAX_REPLY_BYTES).collect().await;
        Err(refusal(head.status, &body.unwrap_or_default().to_bytes()))
    }

    /// Posts JSON, unless `headers` say otherwise, and returns whatever the reply is.
    pub async fn post(
        &self,
        path: &str,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response<Bytes>, SendError> {
        headers
            .entry(header::CONTENT_TYPE)
            .or_insert(HeaderValue::from_static("application/json"));
        if let Some(value) = self.authorization.clone() {
            headers.insert(header::AUTHORIZATION, value);
        }
        match timeout(REPLY_TIMEOUT, self.exchange(path, headers, body)).await {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(error)) => Err(SendError::Unreachable(causes(&*error))),
            Err(_) => Err(SendError::Unreachable("timed out".into())),
        }
    }

    async fn exchange(
        &self,
        path: &str,
        headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response<Bytes>, Box<dyn Error + Send + Sync>> {
        let mut request = Request::post(self.url.join(path)?).body(Full::new(body))?;
        *request.headers_mut() = headers;
        let (head, body) = self.client.request(request).await?.into_parts();
        let body = Limited::new(body, MAX_REPLY_BYTES).collect().await?;
        Ok(Response::from_parts(head, body.to_bytes()))
    }
}

async fn retry_while_limited<F: Future<Output = Result<Receipt, SendError>>>(
    mut send: impl FnMut() -> F,
    pause: Duration,
) -> Result<Receipt, SendError> {
    for _ in 0..MAX_RATE_LIMIT_RETRIES {
        match send().await {
            Err(SendError::Refused(StatusCode::TOO_MANY_REQUESTS, _)) => sleep(pause).await,
            result => return result,
        }
    }
    send().await
}

fn bearer(token: &str) -> io::Result<HeaderValue> {
    HeaderValue::try_from(format!("Bearer {}", token.trim()))
        .map_err(|_| io::Error::other("the token has characters that a header cannot hold"))
}

fn refusal(status: StatusCode, body: &[u8]) -> SendError {
    let json: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    let cause = json["error"].as_str();
    SendError::Refused(
        status,
        cause.unwrap_or("this is no collector's reply").into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_rate_limit_is_waited_out_but_not_forever() {
        let send_with_refusals = |mut refusals: usize| {
            let send = move || {
                let result = match refusals {
                    0 => Ok(Receipt::default()),
                    _ => Err(refusal(StatusCode::TOO_MANY_REQUESTS, b"")),
                };
                refusals = refusals.saturating_sub(1);
                async { result }
            };
            retry_while_limited(send, Duration::ZERO)
        };
        assert!(send_with_refusals(15).await.is_ok());
        let error = send_with_refusals(usize::MAX).await.unwrap_err();
        assert!(error.to_string().contains("429"));
    }
}
