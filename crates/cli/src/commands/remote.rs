//! Sends a query to the collector that `--collector URL` names, instead of opening a database.

use anyhow::{Context, Result, anyhow, ensure};
use firstink_core::Record;
use firstink_net::{Collector, SendError};
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::runtime::Builder;

use super::{Parameters, READ_TOKEN, collector_with_token};

const TRUNCATED_REPLY: &str =
    "the collector's answer broke off, so the output is incomplete; its log may say why";

pub struct Remote(Collector);

impl Remote {
    pub fn new(url: &str) -> Result<Self> {
        collector_with_token(url, READ_TOKEN).map(Self)
    }

    /// `route` is what follows `/v1/`.
    pub fn ask<T: DeserializeOwned>(&self, route: &str, parameters: &Parameters) -> Result<T> {
        let mut json = Vec::new();
        self.read(route, parameters, |chunk| {
            json.extend_from_slice(chunk);
            Ok(())
        })?;
        serde_json::from_slice(&json)
            .context("cannot read the collector's answer; use the version of firstink that it runs")
    }

    /// Hands over each record as it arrives.
    pub fn export(
        &self,
        parameters: &Parameters,
        mut visit: impl FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let mut line = Vec::new();
        self.read("export", parameters, |chunk| {
            for part in chunk.split_inclusive(|&byte| byte == b'\n') {
                line.extend_from_slice(part);
                if line.ends_with(b"\n") {
                    visit(serde_json::from_slice(&line)?)?;
                    line.clear();
                }
            }
            Ok(())
        })?;
        ensure!(line.is_empty(), TRUNCATED_REPLY);
        Ok(())
    }

    fn read(
        &self,
        route: &str,
        parameters: &Parameters,
        mut on_chunk: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&parameters.0)
            .finish();
        let runtime = Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let reply = self.0.get(&format!("/v1/{route}?{query}")).await;
            let mut body = reply.map_err(with_advice)?;
            while let Some(frame) = body.frame().await {
                let frame = frame.map_err(|_| anyhow!(TRUNCATED_REPLY))?;
                on_chunk(&frame.into_data().unwrap_or_default())?;
            }
            Ok(())
        })
    }
}

fn with_advice(error: SendError) -> anyhow::Error {
    match error {
        SendError::Refused(status, _) if status == 401 => {
            anyhow!("the collector needs one of its read tokens; put that in {READ_TOKEN}")
        }
        error => error.into(),
    }
}
