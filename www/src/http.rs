//! The app's HTTP requests.

use gloo_net::http::{Headers, Request, Response};
use js_sys::Uint8Array;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, AbortSignal, ReadableStreamDefaultReader, ReadableStreamReadResult,
    RequestCache,
};

/// Why a request to the collector failed.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    NeedsToken,
    /// The cause, in the collector's words if it gave any.
    Other(String),
}

impl Failure {
    fn no_answer() -> Self {
        Self::Other("the collector does not answer".into())
    }

    fn from_error_body(body: &str) -> Self {
        let reply: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
        match reply["error"].as_str() {
            Some(cause) => Self::Other(cause.into()),
            None => Self::no_answer(),
        }
    }
}

struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Returns `None` if the request fails or the reply is not the JSON that was expected.
pub async fn get_json<T: DeserializeOwned>(url: &str) -> Option<T> {
    let body = get(url, "").await.ok()?;
    serde_json::from_str(&body).ok()
}

/// Asks the collector, with a read token unless `token` is empty.
/// Dropping the future aborts the request, which also ends the collector's query.
pub async fn get(url: &str, token: &str) -> Result<String, Failure> {
    let controller = AbortController::new().map_err(|_| Failure::no_answer())?;
    let controller = AbortOnDrop(controller);
    let response = Request::get(url)
        .headers(authorization(token)?)
        .abort_signal(Some(&controller.0.signal()))
        // Chromium would hold a request back while an earlier one for the same URL is unanswered.
        .cache(RequestCache::NoStore)
        .send()
        .await
        .map_err(|_| Failure::no_answer())?;
    let body = response.text().await.map_err(|_| Failure::no_answer())?;
    match response.status() {
        200 => Ok(body),
        401 => Err(Failure::NeedsToken),
        _ => Err(Failure::from_error_body(&body)),
    }
}

/// A typed token may hold characters that no header can. gloo-net would throw on those, so the
/// header is set through web-sys, which returns an error.
fn authorization(token: &str) -> Result<Headers, Failure> {
    let headers = web_sys::Headers::new().map_err(|_| Failure::no_answer())?;
    if !token.is_empty() {
        headers
            .set("authorization", &format!("Bearer {token}"))
            .map_err(|_| Failure::NeedsToken)?;
    }
    Ok(Headers::from_raw(headers))
}

pub async fn post_json(
    url: &str,
    body: &serde_json::Value,
    signal: Option<&AbortSignal>,
) -> Result<Response, gloo_net::Error> {
    Request::post(url)
        .header("content-type", "application/json")
        .abort_signal(signal)
        .body(body.to_string())?
        .send()
        .await
}

/// Calls `on_chunk` with each part of the body as it arrives.
pub async fn read_body(
    response: &Response,
    mut on_chunk: impl FnMut(&[u8]),
) -> Result<(), JsValue> {
    let Some(body) = response.body() else {
        return Ok(());
    };
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    loop {
        let read: ReadableStreamReadResult = JsFuture::from(reader.read()).await?.unchecked_into();
        if read.get_done() == Some(true) {
            return Ok(());
        }
        let bytes: Uint8Array = read.get_value().unchecked_into();
        on_chunk(&bytes.to_vec());
    }
}
