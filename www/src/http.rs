//! `fetch`, as the app needs it.

use js_sys::Uint8Array;
use leptos::prelude::window;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestInit, Response};

/// `None` if the request fails or the reply is not the JSON that was expected.
pub async fn get_json<T: DeserializeOwned>(url: &str) -> Option<T> {
    let response: Response = JsFuture::from(window().fetch_with_str(url)).await.ok()?.into();
    serde_json::from_str(&text(&response).await.filter(|_| response.ok())?).ok()
}

pub async fn post_json(url: &str, body: &serde_json::Value, signal: &AbortSignal) -> Result<Response, JsValue> {
    let (request, headers) = (RequestInit::new(), Headers::new()?);
    headers.set("content-type", "application/json")?;
    request.set_method("POST");
    request.set_headers(&headers);
    request.set_body(&body.to_string().into());
    request.set_signal(Some(signal));
    Ok(JsFuture::from(window().fetch_with_str_and_init(url, &request)).await?.into())
}

pub async fn text(response: &Response) -> Option<String> {
    JsFuture::from(response.text().ok()?).await.ok()?.as_string()
}

/// Calls `take` with each read of the body.
pub async fn read_body(response: &Response, mut take: impl FnMut(&[u8])) -> Result<(), JsValue> {
    let Some(body) = response.body() else { return Ok(()) };
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    loop {
        let read: ReadableStreamReadResult = JsFuture::from(reader.read()).await?.unchecked_into();
        if read.get_done() == Some(true) {
            return Ok(());
        }
        take(&read.get_value().unchecked_into::<Uint8Array>().to_vec());
    }
}
