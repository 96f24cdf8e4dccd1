//! `fetch`, as the app needs it.

use js_sys::Uint8Array;
use leptos::prelude::window;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, AbortSignal, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult,
    RequestCache, RequestInit, Response,
};

/// `None` if the request fails or the reply is not the JSON that was expected.
pub async fn get_json<T: DeserializeOwned>(url: &str) -> Option<T> {
    serde_json::from_str(&get(url, "").await.ok()?).ok()
}

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    NeedsToken,
    /// The cause, in the collector's words if it gave any.
    Other(String),
}

struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Asks the collector, with a read token unless that is empty. Dropping the future ends the request, and so the query.
pub async fn get(url: &str, token: &str) -> Result<String, Failure> {
    let silence = || Failure::Other("the collector does not answer".into());
    let controller = AbortOnDrop(AbortController::new().map_err(|_| silence())?);
    let headers = Headers::new().map_err(|_| silence())?;
    if !token.is_empty() {
        headers
            .set("authorization", &format!("Bearer {token}"))
            .map_err(|_| Failure::NeedsToken)?;
    }
    let request = RequestInit::new();
    request.set_headers(&headers);
    request.set_signal(Some(&controller.0.signal()));
    // Chromium would hold a request back while an earlier one for the same URL is unanswered.
    request.set_cache(RequestCache::NoStore);
    let response: Response = JsFuture::from(window().fetch_with_str_and_init(url, &request))
        .await
        .map_err(|_| silence())?
        .into();
    let body = text(&response).await.ok_or_else(silence)?;
    match response.status() {
        200 => Ok(body),
        401 => Err(Failure::NeedsToken),
        _ => {
            let reply: serde_json::Value = serde_json::from_str(&body).unwrap_or_default();
            Err(reply["error"]
                .as_str()
                .map_or_else(silence, |cause| Failure::Other(cause.into())))
        }
    }
}

pub async fn post_json(
    url: &str,
    body: &serde_json::Value,
    signal: Option<&AbortSignal>,
) -> Result<Response, JsValue> {
    let (request, headers) = (RequestInit::new(), Headers::new()?);
    headers.set("content-type", "application/json")?;
    request.set_method("POST");
    request.set_headers(&headers);
    request.set_body(&body.to_string().into());
    request.set_signal(signal);
    Ok(
        JsFuture::from(window().fetch_with_str_and_init(url, &request))
            .await?
            .into(),
    )
}

pub async fn text(response: &Response) -> Option<String> {
    JsFuture::from(response.text().ok()?)
        .await
        .ok()?
        .as_string()
}

/// Calls `take` with each read of the body.
pub async fn read_body(response: &Response, mut take: impl FnMut(&[u8])) -> Result<(), JsValue> {
    let Some(body) = response.body() else {
        return Ok(());
    };
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    loop {
        let read: ReadableStreamReadResult = JsFuture::from(reader.read()).await?.unchecked_into();
        if read.get_done() == Some(true) {
            return Ok(());
        }
        take(&read.get_value().unchecked_into::<Uint8Array>().to_vec());
    }
}
