#![allow(dead_code, reason = "each test uses a part")]

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request, request};
use firstink_collector::{Config, Listening, Service};
use firstink_store::Store;
use serde_json::Value;
use tempfile::TempDir;
use tower::ServiceExt;

pub struct Collector(
    Router,
    /// It removes the database on drop.
    TempDir,
);

impl Collector {
    /// On loopback, with these settings.
    pub fn with(toml: &str) -> Self {
        let dir = TempDir::new().unwrap();
        let config = toml::from_str::<Config>(toml).unwrap();
        config.check(Listening::OnLoopback).unwrap();
        let store = Store::create(dir.path().join("a.db")).unwrap();
        let service = Service::start(store, config, Listening::OnLoopback);
        Self(service.router(Router::new()), dir)
    }

    pub async fn send(
        &self,
        request: request::Builder,
        body: impl Into<Body>,
    ) -> (u16, Value, HeaderMap) {
        let (head, body) = self
            .0
            .clone()
            .oneshot(request.body(body.into()).unwrap())
            .await
            .unwrap()
            .into_parts();
        let json =
            serde_json::from_slice(&to_bytes(body, usize::MAX).await.unwrap()).unwrap_or_default();
        (head.status.as_u16(), json, head.headers)
    }

    pub async fn beacon(&self, body: impl Into<Body>) -> (u16, Value) {
        let (status, json, _) = self.send(Request::post("/v1/beacon"), body).await;
        (status, json)
    }
}
