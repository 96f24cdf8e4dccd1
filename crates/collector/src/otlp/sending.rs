//! What the metrics and the turns that we send as OTLP have in common.

use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use firstink_net::{BaseUrl, Collector};
use opentelemetry_proto::tonic::common::v1::{AnyValue, InstrumentationScope, KeyValue, any_value};

use super::PROTOBUF;
use super::role::OWN_SCOPE;

const HEADERS_VARIABLE: &str = "OTEL_EXPORTER_OTLP_HEADERS";

/// Somebody's OTLP receiver, over HTTP.
pub struct Receiver {
    client: Collector,
    headers: HeaderMap,
}

pub struct SendFailure {
    pub cause: String,
    /// Whether the same request may succeed later.
    pub is_retryable: bool,
}

impl Receiver {
    pub fn new(url: BaseUrl) -> Result<Self, String> {
        let headers = headers(&std::env::var(HEADERS_VARIABLE).unwrap_or_default());
        Ok(Self {
            client: Collector::new(url, None).map_err(|error| error.to_string())?,
            headers: headers.ok_or(format!("{HEADERS_VARIABLE} must be NAME=VALUE,NAME=VALUE"))?,
        })
    }

    pub async fn send(&self, path: &str, protobuf: Vec<u8>) -> Result<(), SendFailure> {
        match self
            .client
            .post(path, self.headers.clone(), protobuf.into())
            .await
        {
            Ok(reply) if reply.status().is_success() => Ok(()),
            Ok(reply) => Err(SendFailure {
                cause: format!("the OTLP receiver answered {}", reply.status()),
                is_retryable: matches!(reply.status().as_u16(), 429 | 502..=504),
            }),
            Err(error) => Err(SendFailure {
                cause: error.to_string(),
                is_retryable: true,
            }),
        }
    }
}

/// Reads `NAME=VALUE,NAME=VALUE`, and adds the content type.
fn headers(list: &str) -> Option<HeaderMap> {
    let mut headers = HeaderMap::new();
    for item in list.split(',').filter(|item| !item.trim().is_empty()) {
        let (name, value) = item.split_once('=')?;
        let value: Vec<_> = percent_encoding::percent_decode_str(value.trim()).collect();
        headers.append(
            HeaderName::try_from(name.trim()).ok()?,
            HeaderValue::try_from(value).ok()?,
        );
    }
    headers.append(CONTENT_TYPE, HeaderValue::from_static(PROTOBUF));
    Some(headers)
}

pub fn scope() -> InstrumentationScope {
    InstrumentationScope {
        name: OWN_SCOPE.into(),
        version: env!("CARGO_PKG_VERSION").into(),
        ..Default::default()
    }
}

pub fn attribute(name: &str, text: &str) -> KeyValue {
    key_value(name, any_value::Value::StringValue(text.into()))
}

pub fn key_value(name: &str, value: any_value::Value) -> KeyValue {
    KeyValue {
        key: name.into(),
        value: Some(AnyValue { value: Some(value) }),
        ..Default::default()
    }
}
