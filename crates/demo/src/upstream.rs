//! Relays the demo's chat to an OpenAI-compatible server. The key stays in this process.
//!
//! The relay uses reqwest, because the client of `firstink-net` cannot reach every provider: it ignores
//! `HTTPS_PROXY`, follows no redirect, and takes no URL with a query or a password.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use firstink_formats::provider_message;
use firstink_net::causes;
use reqwest::{Client, Url};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::error_response;

/// These headers of the upstream's response are passed on to the page.
const RELAYED_HEADERS: [&str; 3] = ["content-type", "x-request-id", "server-timing"];

/// Why an upstream cannot be used. No message holds the key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum UpstreamError {
    /// The URL is not an HTTP or HTTPS one.
    #[error("--upstream must be an http or https URL, such as http://127.0.0.1:8080/v1")]
    Url,
    /// The key cannot be sent in a header.
    #[error("the key has characters that a header cannot hold")]
    Key,
    /// The HTTP client could not be set up.
    #[error("cannot set up HTTPS: {0}")]
    Client(String),
    /// No model was given and the server did not name exactly one.
    #[error("cannot choose a model: {0}; name one with --model")]
    Model(String),
}

/// An OpenAI-compatible server and the model to ask there.
#[derive(Clone)]
pub struct Upstream {
    client: Client,
    chat_url: Url,
    model: String,
    key: Option<String>,
}

impl Upstream {
    /// `url` is the API's base, such as `https://api.openai.com/v1`. A bare origin and the full chat
    /// URL work too. Without `model`, the server is asked, and must list exactly one.
    pub async fn connect(
        url: &str,
        key: Option<&str>,
        model: Option<String>,
    ) -> Result<Self, UpstreamError> {
        let base = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(UpstreamError::Url)?;
        let client = client(key)?;
        let model = match model {
            Some(model) => model,
            None => only_model(&client, endpoint(&base, "models"))
                .await
                .map_err(UpstreamError::Model)?,
        };
        Ok(Self {
            client,
            chat_url: endpoint(&base, "chat/completions"),
            model,
            key: key.map(|key| key.trim().to_owned()),
        })
    }

    /// The model that is asked.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// Some providers quote the key when they refuse a request.
    fn without_key(&self, text: &str) -> String {
        match self.key.as_deref().filter(|key| !key.is_empty()) {
            Some(key) => text.replace(key, "(the key)"),
            None => text.into(),
        }
    }
}

fn endpoint(base: &Url, name: &str) -> Url {
    let path = base.path().trim_end_matches('/');
    let path = if path.is_empty() {
        "/v1"
    } else {
        path.trim_end_matches("/chat/completions")
    };
    let mut url = base.clone();
    url.set_path(&format!("{path}/{name}"));
    url
}

fn client(key: Option<&str>) -> Result<Client, UpstreamError> {
    let mut headers = HeaderMap::new();
    if let Some(key) = key {
        let mut value = HeaderValue::try_from(format!("Bearer {}", key.trim()))
            .map_err(|_| UpstreamError::Key)?;
        value.set_sensitive(true);
        headers.insert(header::AUTHORIZATION, value);
    }
    let builder = Client::builder()
        .default_headers(headers)
        .connect_timeout(Duration::from_secs(10));
    builder
        .build()
        .map_err(|error| UpstreamError::Client(describe(error)))
}

async fn only_model(client: &Client, url: Url) -> Result<String, String> {
    let list = get_json(client, url).await.map_err(|error| {
        format!(
            "asking the upstream for its models failed ({})",
            describe(error)
        )
    })?;
    let names: Vec<_> = list["data"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|model| model["id"].as_str())
        .collect();
    match names[..] {
        [name] => Ok(name.into()),
        [] => Err("the upstream lists none".into()),
        _ => Err(format!(
            "the upstream lists {}, among them {}",
            names.len(),
            names[..names.len().min(5)].join(", ")
        )),
    }
}

async fn get_json(client: &Client, url: Url) -> reqwest::Result<Value> {
    let request = client.get(url).timeout(Duration::from_secs(20));
    let response = request.send().await?.error_for_status()?;
    response.json().await
}

/// The message leaves out the URL, whose query may hold a key.
fn describe(error: reqwest::Error) -> String {
    causes(&error.without_url())
}

#[derive(Deserialize)]
pub struct Chat {
    messages: Value,
}

/// Only the messages come from the page. Because they must be JSON, a page of another origin needs a
/// CORS preflight, which this route never grants.
pub async fn relay(State(upstream): State<Upstream>, Json(chat): Json<Chat>) -> Response {
    let body = json!({
        "model": upstream.model,
        "messages": chat.messages,
        "stream": true,
        "stream_options": {"include_usage": true},
    });
    let request = upstream.client.post(upstream.chat_url.clone()).json(&body);
    let reply = match request.send().await {
        Ok(reply) => reply,
        Err(cause) => {
            let message = format!("the upstream did not answer ({})", describe(cause));
            return error_response(StatusCode::BAD_GATEWAY, "upstream_unreachable", &message);
        }
    };
    let status = reply.status();
    let mut headers = HeaderMap::new();
    for (name, value) in reply.headers() {
        if RELAYED_HEADERS.contains(&name.as_str()) {
            headers.append(name, value.clone());
        }
    }
    if status.is_success() {
        return (status, headers, Body::from_stream(reply.bytes_stream())).into_response();
    }
    let body = upstream.without_key(&reply.text().await.unwrap_or_default());
    if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        let mut message = "the upstream refused the key; see `firstink demo --help`.".to_owned();
        if let Some(own) = provider_message(body.as_bytes()) {
            message += &format!(" It said: {own}");
        }
        return error_response(status, "upstream_refused_key", &message);
    }
    (status, headers, body).into_response()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_origin_a_base_and_the_chat_url_all_lead_to_the_same_place() {
        for url in [
            "http://h:1",
            "http://h:1/v1/",
            "http://h:1/v1/chat/completions",
        ] {
            assert_eq!(
                super::endpoint(&url.parse().unwrap(), "models").as_str(),
                "http://h:1/v1/models"
            );
        }
    }
}
