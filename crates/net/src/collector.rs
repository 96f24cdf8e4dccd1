//! A collector, as those who write to it or ask it see it.

use std::io;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use crate::{BaseUrl, Client, causes, client};

const REPLY_WITHIN: Duration = Duration::from_secs(30);
const OVER_RATE_PAUSE: Duration = Duration::from_secs(1);
const MAX_REPLY_BYTES: usize = 1 << 20;

/// What became of a batch.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Receipt {
    /// Records that are new.
    pub stored: usize,
    /// Records that were there already.
    pub duplicates: usize,
    /// The others.
    pub rejected: Vec<Rejected>,
}

/// A record that was not taken.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rejected {
    /// Its place in the batch, from 0.
    pub index: usize,
    /// Why.
    pub error: String,
}

/// Why a batch was not stored, or a query not answered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// No reply came.
    #[error("the collector did not answer ({0})")]
    Unreachable(String),
    /// The status, and the cause that came with it.
    #[error("the collector answered {0}: {1}")]
    Refused(StatusCode, String),
}

/// Where records go.
#[derive(Clone)]
pub struct Collector {
    url: BaseUrl,
    authorization: Option<HeaderValue>,
    client: Client<Full<Bytes>>,
}

impl Collector {
    /// `token` is one of the collector's write tokens, or for [`Self::get`] one of its read tokens.
    pub fn new(url: BaseUrl, token: Option<&str>) -> io::Result<Self> {
        let authorization = token
            .map(|token| HeaderValue::try_from(format!("Bearer {}", token.trim())))
            .transpose();
        let authorization = authorization
            .map_err(|_| io::Error::other("the token has characters that a header cannot hold"))?;
        Ok(Self {
            client: client(&url)?,
            url,
            authorization,
        })
    }

    /// Sends records, each as JSON, in as many parts as the collector's limits call for.
    pub async fn send(&self, records: &[String]) -> Result<Receipt, SendError> {
        let (mut all, mut from, mut most) = (Receipt::default(), 0, records.len());
        while let part @ [_, ..] = &records[from..records.len().min(from + most)] {
            let receipt = match self.send_at_once(part).await {
                Err(SendError::Refused(StatusCode::PAYLOAD_TOO_LARGE, _)) if part.len() > 1 => {
                    most = part.len() / 2;
                    continue;
                }
                // The fault is in the records, so sending them again is no use.
                Err(SendError::Refused(
                    StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE,
                    error,
                )) => {
                    let rejected = (0..part.len())
                        .map(|index| Rejected {
                            index,
                            error: error.clone(),
                        })
                        .collect();
                    Receipt {
                        rejected,
                        ..Receipt::default()
                    }
                }
                Err(SendError::Refused(StatusCode::TOO_MANY_REQUESTS, _)) => {
                    sleep(OVER_RATE_PAUSE).await;
                    continue;
                }
                other => other?,
            };
            (all.stored, all.duplicates) = (
                all.stored + receipt.stored,
                all.duplicates + receipt.duplicates,
            );
            all.rejected
                .extend(receipt.rejected.into_iter().map(|it| Rejected {
                    index: from + it.index,
                    ..it
                }));
            from += part.len();
        }
        Ok(all)
    }

    async fn send_at_once(&self, records: &[String]) -> Result<Receipt, SendError> {
        let reply = self
            .post(
                "/v1/records",
                HeaderMap::new(),
                format!("[{}]", records.join(",")).into(),
            )
            .await?;
        serde_json::from_slice(reply.body())
            .ok()
            .filter(|_| reply.status().is_success())
            .ok_or_else(|| refusal(reply.status(), reply.body()))
    }

    /// Returns the body of a reply with the status 200. A query may take long, so there is no time limit.
    pub async fn get(&self, path: &str) -> Result<Incoming, SendError> {
        let unreachable = |error: &dyn std::error::Error| SendError::Unreachable(causes(error));
        let mut request = Request::new(Full::default());
        *request.uri_mut() = self.url.join(path).map_err(|error| unreachable(&error))?;
        if let Some(value) = self.authorization.clone() {
            request.headers_mut().insert(header::AUTHORIZATION, value);
        }
        let reply = self.client.request(request).await;
        let (head, body) = reply.map_err(|error| unreachable(&error))?.into_parts();
        let content_type = head.headers.get(header::CONTENT_TYPE);
        // A proxy's page for signing in may have the status 200 too.
        let is_json = content_type.is_some_and(|it| it.as_bytes().starts_with(b"application/json"));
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
        headers.extend(
            self.authorization
                .clone()
                .map(|value| (header::AUTHORIZATION, value)),
        );
        let exchange = async {
            let mut request = Request::post(self.url.join(path)?).body(Full::new(body))?;
            *request.headers_mut() = headers;
            let (head, body) = self.client.request(request).await?.into_parts();
            let body = Limited::new(body, MAX_REPLY_BYTES)
                .collect()
                .await?
                .to_bytes();
            Ok::<_, Box<dyn std::error::Error + Send + Sync>>(Response::from_parts(head, body))
        };
        let reply = timeout(REPLY_WITHIN, exchange)
            .await
            .map_err(|_| SendError::Unreachable("timed out".into()))?;
        reply.map_err(|error| SendError::Unreachable(causes(&*error)))
    }
}

fn refusal(status: StatusCode, body: &[u8]) -> SendError {
    let json: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    let cause = json["error"].as_str();
    SendError::Refused(
        status,
        cause.unwrap_or("this is no collector's reply").into(),
    )
}
